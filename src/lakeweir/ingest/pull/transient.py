"""Retry a request after a failure that may not happen again."""

from collections.abc import Callable

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
)

TIMEOUT_SECONDS = 60


class TransientError(Exception):
    def __init__(self, why: str, retry_after: str | None = None) -> None:
        super().__init__(why)
        self.retry_after = retry_after


def is_transient(status: int) -> bool:
    return status >= 500 or status in (408, 425, 429)


def retrying(
    tries: int,
    pause: Callable[[float], None],
    asked_for: Callable[[str | None], float] = lambda _: 0,
) -> Retrying:
    """Retry after 1, 2, 4 seconds and so on, or later if Retry-After asks for that."""

    def wait(state: RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        asked = asked_for(error.retry_after) if isinstance(error, TransientError) else 0
        return max(wait_exponential()(state), asked)

    transient = retry_if_exception_type(TransientError)
    return Retrying(pause, stop_after_attempt(tries), wait, transient, reraise=True)
