"""Read a pull's secrets when they are needed, and mask them in every error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol
from urllib.parse import quote, quote_plus

from lakeweir.core.errors import ServiceError, UsageError, WeirError
from lakeweir.project.pulls.parts import Secret


class Vault(Protocol):
    def read(self, name: str) -> str:
        """A secret's value. If there is none, a `UsageError` says where to put it."""


class Secrets:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._hidden: set[str] = set()

    def reveal(self, secret: Secret) -> str:
        """Return a secret's value, without the line break that `echo` and editors leave."""
        if not (value := self._vault.read(secret.secret).strip("\r\n")):
            raise UsageError(f"The secret {secret.secret} is empty. Give it its value.")
        return self.hide(value)

    def hide(self, value: str) -> str:
        """Register a value, such as an access token, to be masked in errors. Return it."""
        forms = value, repr(value)[1:-1], quote(value, safe=""), quote_plus(value)
        self._hidden.update(filter(None, forms))
        return value

    @contextmanager
    def kept_out_of_errors(self) -> Iterator[None]:
        """Mask secrets in errors, and drop their causes, since a library may quote its input."""
        try:
            yield
        except WeirError as error:
            error.args = (self._masked(str(error)),)
            raise error from None
        except OSError as error:
            raise ServiceError(f"{error.strerror or type(error).__name__}. Try again.") from None
        except Exception as error:
            failure = ServiceError(f"Unexpected {type(error).__name__}. --debug shows where.")
            raise failure.with_traceback(error.__traceback__) from None

    def _masked(self, text: str) -> str:
        for value in sorted(self._hidden, key=len, reverse=True):
            text = text.replace(value, "***")
        return text
