"""Process-wide settings, such as garbage collection and Ctrl-C, that only the CLI may change."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def less_garbage_collection() -> Iterator[None]:
    """Run the garbage collector rarely, and not at exit, since most objects live to the end."""
    gc.set_threshold(250_000, 20)
    try:
        yield
    finally:
        gc.freeze()


def stop_blas_spinning() -> None:
    """Keep NumPy's BLAS threads from spinning on every other core while they wait for work."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


class _NoPandas:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("No module named 'pandas'", name=name)


def hide_pandas() -> None:
    """Block the slow import of pandas, which Arrow and DuckDB make only to test a value's type."""
    sys.meta_path.insert(0, _NoPandas())


ctrl_c_presses: list[int] = []
"""The Ctrl-C presses so far, kept since a library may turn KeyboardInterrupt into another error."""


def watch_for_ctrl_c() -> None:
    if (
        signal.getsignal(signal.SIGINT) is signal.default_int_handler
    ):  # It may be ignored on purpose.
        signal.signal(signal.SIGINT, _note)


def _note(number: int, _: FrameType | None) -> None:
    ctrl_c_presses.append(number)
    raise KeyboardInterrupt
