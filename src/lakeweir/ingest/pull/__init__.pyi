from .puller import BusyError as BusyError, Puller as Puller
from .result import (
    Outcome as Outcome,
    Passed as Passed,
    PullAttempt as PullAttempt,
    Pulled as Pulled,
    latest_attempt as latest_attempt,
    pull_failures as pull_failures,
    record_attempt as record_attempt,
)
from .secrets import Secrets as Secrets, Vault as Vault
