import gc


def run() -> None:
    gc.disable()  # Imports make no garbage, and collecting among them takes a sixth of their time.
    from lmtc_assist.cli import main

    gc.freeze()
    gc.set_threshold(50_000)  # Nor does reading a taxonomy, which would be walked many times over.
    gc.enable()
    try:
        main(prog_name="lmtc-assist")
    finally:
        gc.freeze()  # Else Python walks the taxonomy and its indexes several times as it ends.


if __name__ == "__main__":
    run()
