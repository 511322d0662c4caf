"""What belongs to the account that runs Formline: its folder, and the key in its private link."""

import os
from contextlib import suppress
from hmac import compare_digest
from pathlib import Path
from secrets import token_hex
from threading import Lock

from platformdirs import user_data_path

_OWNER, _OTHERS = 0o700, 0o077
_lock = Lock()


def data_folder() -> Path:
    return Path(os.environ.get("FORMLINE_DATA_DIR") or user_data_path("formline", appauthor=False))


def make_private(folder: Path) -> None:
    """Make the folder if it is missing, and close it to other accounts if it is open."""
    folder.mkdir(mode=_OWNER, parents=True, exist_ok=True)
    mode = folder.stat().st_mode
    if mode & _OTHERS:
        with suppress(OSError):  # some disks, such as memory sticks, keep no permissions
            folder.chmod(mode & _OWNER)


def write_private(path: Path, content: bytes) -> None:
    """Replace a file in one step with one that only this account can read. A failure leaves no fragment."""
    unfinished = path.with_suffix(".unfinished")
    try:
        with open(unfinished, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def key() -> str:
    """The secret of the private link. It is kept, so that a browser is still known after a restart."""
    with _lock:
        return _secret("key") or _new_secret("key")


def ticket() -> str:
    """A stand-in for the key that works once, for a browser's command line, which other accounts can read."""
    with _lock:
        return _new_secret("ticket")


def admits(offered: str) -> bool:
    """Whether `offered` is the key, or the ticket, which is then spent."""
    with _lock:
        for name in ("key", "ticket"):
            secret = _secret(name)
            if secret and compare_digest(offered.encode(errors="replace"), secret.encode()):
                if name == "ticket":
                    (data_folder() / name).unlink()
                return True
    return False


def _secret(name: str) -> str:
    try:
        return (data_folder() / name).read_text(encoding="ascii").strip()
    except (OSError, UnicodeDecodeError):
        return ""


def _new_secret(name: str) -> str:
    secret = token_hex(24)
    data_folder().mkdir(mode=_OWNER, parents=True, exist_ok=True)
    write_private(data_folder() / name, secret.encode())
    return secret
