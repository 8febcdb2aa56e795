"""Turns an exception into the error that a user sees."""

from lakeweir.core.errors import (
    DataError,
    ServiceError,
    UsageError,
    WeirError,
    in_environment,
    remedy_for,
)

AZURE_MODULES = ("azure", "databricks")
NEEDS_EXTRA = (
    "An environment in Azure needs Lakeweir's `azure` extra. The package is not on PyPI, so in its "
    'checkout run `pip install ".[azure]"` or `uv tool install --force ".[azure]"`. For a wheel '
    'or a git URL, install "lakeweir[azure] @ URL" the same way.'
)


def kind_of(error: WeirError) -> type[WeirError]:
    return next((kind for kind in (DataError, UsageError) if isinstance(error, kind)), ServiceError)


def explained(error: BaseException, environment: str) -> WeirError | None:
    """Convert an exception to a `WeirError` that says what to do, or None if it is unexpected."""
    if not isinstance(error, UsageError) and (remedy := remedy_for(str(error))):
        return ServiceError(in_environment(f"{error}\n{remedy}", environment))
    if isinstance(error, WeirError):
        return kind_of(error)(in_environment(str(error), environment))
    if isinstance(error, ModuleNotFoundError) and str(error.name).split(".")[0] in AZURE_MODULES:
        return UsageError(NEEDS_EXTRA)
    if isinstance(error, OSError):
        return ServiceError(f"{error}. Fix that, and try again.")
    return None
