"""Failures of a request that may not happen again, and so are worth another try."""

TIMEOUT_SECONDS = 60


class TransientError(Exception):
    def __init__(self, why: str, retry_after: str | None = None) -> None:
        super().__init__(why)
        self.retry_after = retry_after


def may_pass(status: int) -> bool:
    return status >= 500 or status in (408, 425, 429)
