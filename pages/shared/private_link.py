"""The private link. Recent analyses are listed only to a browser that has come by it.

Run as a program, this file runs the Streamlit command that follows it, and prints and opens the link.
"""

import gc
import os
import sys
from argparse import ArgumentParser
from importlib import import_module
from threading import Thread
from time import sleep

import streamlit as st
from streamlit import cli_util, runtime
from streamlit.web.server import server_util

from modelling.saving import account

COOKIE = "formline_key"
_THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}
_ANNOUNCED = "FORMLINE_ANNOUNCED"  # in the environment, since the program and the pages each load this file


def hosted() -> bool:
    """Whether the app is set to answer other machines. Its saves are then many people's, and listed to nobody."""
    allowed = st.get_option("server.allowedHosts")
    return not allowed or not {st.get_option("server.address"), *allowed} <= _THIS_MACHINE


def follow() -> str:
    """Admit this tab if its address or its browser holds the key. Returns the key for the browser to keep, if so."""
    if runtime.exists() and not hosted():
        _announce()
    offered = st.query_params.get("key")
    if "private_key" not in st.session_state or offered:
        secrets = [secret for secret in (offered, st.context.cookies.get(COOKIE)) if isinstance(secret, str)]
        known = not hosted() and any(map(account.admits, secrets))
        st.session_state["private_key"] = account.key() if known else ""
    return str(st.session_state["private_key"])


def admitted() -> bool:
    return bool(st.session_state.get("private_key"))


def _address() -> str:
    host = st.get_option("server.address")
    return server_util.get_url(host if host == "127.0.0.1" else "localhost")


def _announce() -> None:
    """Print the link, once in a server's life."""
    if os.environ.get(_ANNOUNCED) == str(os.getpid()):
        return
    os.environ[_ANNOUNCED] = str(os.getpid())
    lines = ["Formline is at", _address()]
    if not hosted():
        try:
            lines = ["Your private link to Formline, which lists your analyses:", f"{_address()}/?key={account.key()}"]
        except OSError as error:
            lines.append(f"Nothing can be saved in {account.data_folder()}: {error.strerror}.")
    print("", *(f"  {line}" for line in lines), "", sep="\n", flush=True)


def _greet(open_browser: bool) -> None:
    """Once the server answers, and so has settled on its port."""
    while not runtime.exists() or runtime.get_instance().state == runtime.RuntimeState.INITIAL:
        sleep(0.02)
    _announce()
    if open_browser:
        try:
            cli_util.open_browser(_address() if hosted() else f"{_address()}/?key={account.ticket()}")
        except OSError:
            cli_util.open_browser(_address())
    _warm_up()


def _warm_up() -> None:
    """The server has nothing to do while the browser loads, so it imports what every page begins with."""
    # Modules last as long as the server, and the garbage collector would spend a fifth of a second going over them.
    gc.disable()
    try:
        for name in ("pandas", "modelling.saving.working_copy", "modelling.samples"):
            import_module(name)
    finally:
        gc.freeze()
        gc.enable()


def _serve(command: list[str]) -> None:
    """Streamlit is told to open and print nothing, since it knows only the plain address."""
    from streamlit.web import cli

    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--server.headless", dest="headless", default=os.environ.get("STREAMLIT_SERVER_HEADLESS"))
    own, (program, *options) = parser.parse_known_args(command)
    no_screen = sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    headless = str(own.headless or no_screen).lower() in ("true", "t", "yes", "y", "on", "1")
    Thread(target=_greet, kwargs={"open_browser": not headless}, daemon=True).start()
    cli.main([*options, "--server.headless=true", "--logger.hideWelcomeMessage=true"], prog_name=program)


if __name__ == "__main__":
    _serve(sys.argv[1:])
