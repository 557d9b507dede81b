import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from benchmarks.served import Server
from lmtc_assist.resources import BASE


def test_the_wheel_holds_the_app_and_serves_it_outside_the_checkout(tmp_path, monkeypatch):
    (wheel,) = WheelBuilder(str(BASE)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
        archive.extractall(site := tmp_path / "site")
    bundled = {
        f"lmtc_assist/bundled/{path.relative_to(BASE).as_posix()}"
        for pattern in ("app.py", "pages/*.py", "assets/**/*.*", "training/recipes/**/*.toml")
        for path in BASE.glob(pattern)
    }
    assert {name for name in names if "/bundled/" in name} == bundled
    data = [*BASE.glob("lmtc_assist/text/cues/*.toml"), *BASE.glob("lmtc_assist/**/weights/*.json")]
    data += [
        path for kind in ("toml", "tsv") for path in BASE.glob(f"lmtc_assist/systems/**/*.{kind}")
    ]
    others = {name for name in names - bundled if not name.endswith((".py", "py.typed"))}
    assert others == {path.relative_to(BASE).as_posix() for path in data}

    monkeypatch.chdir(site)
    where = "from lmtc_assist.resources import BASE; print(BASE)"
    printed = subprocess.check_output([sys.executable, "-c", where], text=True)
    assert printed.strip() == str(site / "lmtc_assist" / "bundled")
    with Server(tmp_path / "home") as server:
        assert server.process.poll() is None


def test_commands_start_without_torch_or_streamlit():
    heavy = "{'torch', 'transformers', 'streamlit'}"
    code = f"import sys, lmtc_assist.cli; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
