from lmtc_assist.cli import main

main(prog_name="lmtc-assist")
