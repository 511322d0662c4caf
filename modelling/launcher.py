"""The `formline` command."""

import os
import subprocess
import sys
from pathlib import Path


def app_file() -> Path:
    """The app's entry file: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def main() -> None:
    """Open the app by its private link, passing any options on to Streamlit."""
    opener = app_file().parent / "pages" / "shared" / "private_link.py"
    # -P: a folder called `modelling` or `pages` where the command is typed must not be imported.
    command = [sys.executable, "-P", str(opener), "streamlit", "run", str(app_file()), *sys.argv[1:]]
    if os.name == "nt":  # Windows cannot replace a process
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)
