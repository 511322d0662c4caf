import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from modelling import launcher

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    (path,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path_factory.mktemp("dist")), versions=["standard"])
    with ZipFile(path) as archive:
        yield archive


def test_the_wheel_holds_the_package_and_the_app_and_nothing_else(wheel):
    def sources(folder):
        kinds = {".py", ".css", ".js", ".html", ".svg", ".csv", ".md"}
        return {path.relative_to(ROOT).as_posix() for path in (ROOT / folder).rglob("*") if path.suffix in kinds}

    app = {"app.py", ".streamlit/config.toml"} | sources("pages") | sources("sample_data")
    expected = sources("modelling") | {f"modelling/_app/{name}" for name in app}
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_samples_and_the_app_are_found_outside_the_checkout(wheel, tmp_path):
    wheel.extractall(tmp_path)
    code = (
        "import sys, modelling, modelling.launcher as launcher;"
        "print(launcher.app_file(), len(modelling.read_sample('sprint')), 'streamlit' in sys.modules, sep='|')"
    )
    printed = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert printed.stdout.strip().split("|") == [str(tmp_path / "modelling" / "_app" / "app.py"), "367", "False"]


def test_the_command_passes_its_options_to_streamlit(monkeypatch):
    commands = []
    monkeypatch.setattr(os, "execv", lambda _, command: commands.append(command))
    monkeypatch.setattr(sys, "argv", ["formline", "--server.port", "9000"])
    launcher.main()
    assert commands[0][-5:] == ["streamlit", "run", str(ROOT / "app.py"), "--server.port", "9000"]
