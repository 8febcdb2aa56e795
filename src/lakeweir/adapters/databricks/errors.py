"""Turning the Databricks SDK's errors into ours."""

from collections.abc import Iterator
from contextlib import contextmanager

from databricks.sdk.errors import BadRequest, NotFound

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import RefusedError


@contextmanager
def workspace_failures(
    doing: str, refusals: tuple[type[OSError], ...] = (BadRequest, NotFound)
) -> Iterator[None]:
    try:
        yield
    except refusals as error:  # Being forbidden says nothing of what was asked about.
        raise RefusedError(f"Databricks refused to {doing}: {error}") from error
    except OSError as error:  # The SDK's errors, timeouts and failed connections all are.
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise ServiceError(f"Databricks could not {doing}: {error}{cause}") from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # A sign-in that failed, a strange reply, or settings that the SDK rejects.
        raise ServiceError(f"Databricks could not {doing}: {error!r}") from error
