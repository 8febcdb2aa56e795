"""What `weir` does to its own process, and would not do to that of a program that calls it."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def sparing_the_collector() -> Iterator[None]:
    """Most objects are those of imports, which are not worth walking as they come, or at exit."""
    gc.set_threshold(250_000, 20)
    try:
        yield
    finally:
        gc.freeze()


def spare_idle_cores() -> None:
    """Once NumPy is imported, its BLAS would spin on every other core, waiting for work."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


class _NoPandas:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("No module named 'pandas'", name=name)


def hide_pandas() -> None:
    """Where it is installed, Arrow and DuckDB import it only to see that a value is no frame."""
    sys.meta_path.insert(0, _NoPandas())


ctrl_c_presses: list[int] = []
"""A library that Ctrl-C strikes may raise an error of its own instead."""


def watch_for_ctrl_c() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # Or it is meant to be deaf.
        signal.signal(signal.SIGINT, _note)


def _note(number: int, _: FrameType | None) -> None:
    ctrl_c_presses.append(number)
    raise KeyboardInterrupt
