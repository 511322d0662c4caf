"""One bar in the frame, which appears once a page has proved slow and says what it is doing."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Event, Thread

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import add_script_run_ctx

from modelling.numerics import Progress
from pages.shared.widgets import plain

_WAIT = 0.25  # seconds before the bar appears
_REDRAW = 0.2  # seconds between its changes
_ANY_WORK = "Working"


@dataclass
class _Job:
    share: float = 0.0
    words: str = _ANY_WORK
    no_waiting: Event = field(default_factory=Event)

    def report(self, share: float, words: str) -> None:
        self.share, self.words = min(max(share, 0.0), 1.0), words
        # Streamlit ends a run that a click has overtaken when the run next looks at the session.
        st.session_state.get("progress")


_job: ContextVar[_Job] = ContextVar("job")


@contextmanager
def shown_in(slot: DeltaGenerator) -> Iterator[None]:
    """Around a whole run. The bar has its own thread, so it shows during a job that reports nothing."""
    job, done = _Job(), Event()

    def draw() -> None:
        job.no_waiting.wait(_WAIT)
        if done.is_set():
            return
        while not done.is_set():
            slot.progress(job.share, plain(job.words))
            done.wait(_REDRAW)
        slot.empty()

    outside, drawer = _job.set(job), Thread(target=draw)
    add_script_run_ctx(drawer).start()
    try:
        yield
    finally:
        _job.reset(outside)
        done.set()
        job.no_waiting.set()
        drawer.join()


@contextmanager
def doing(words: str, at_once: bool = False) -> Iterator[Progress]:
    """Name a job, which is given a way to say how far it has come. One that is always slow shows `at_once`."""
    job = _job.get()
    job.share, job.words = 0.0, words
    if at_once:
        job.no_waiting.set()
    try:
        yield job.report
    finally:
        job.share, job.words = 0.0, _ANY_WORK
