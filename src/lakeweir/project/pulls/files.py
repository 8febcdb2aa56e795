"""A pull of the files that a sender leaves in a folder, on this machine or on an SFTP server."""

import hashlib
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from lakeweir.project.parsing.schema import AnyCase, OneOrMore
from lakeweir.project.pulls.parts import Secret, Text
from lakeweir.project.rules.without_manifest import WithoutManifest

HOW_TO_PIN = (
    "Ask the server's owner for its fingerprint, by a way that you trust. "
    "`ssh-keyscan -p PORT HOST | ssh-keygen -lf -` shows the keys that answer there: "
    "pin one only if it is the one that they name"
)
_FINGERPRINT = re.compile(r"(?<!\S)(SHA256:[A-Za-z0-9+/]{43})=?(?!\S)")
_PUBLIC_KEY = re.compile(r"(?<!\S)(?:ssh|ecdsa)-\S+\s+(AAAA\S+)")


def _fingerprint(given: str) -> str:
    """Return the fingerprint in a line from `ssh-keygen -l`, `ssh-keyscan` or a `.pub` file."""
    if found := _FINGERPRINT.search(given):
        return found[1]
    with suppress(ValueError):
        if found := _PUBLIC_KEY.search(given):
            sha256 = hashlib.sha256(b64decode(found[1], validate=True))
            return f"SHA256:{b64encode(sha256.digest()).decode().rstrip('=')}"
    raise ValueError(
        f"expected a fingerprint, as SHA256:…, or a public key, as ssh-ed25519 AAAA…. {HOW_TO_PIN}"
    )


def _host(given: str) -> str:
    if not re.fullmatch(r"[\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", given):
        raise ValueError(
            "expected only a name such as sftp.example.com; the rest goes under `user`, `port` "
            "and `folder`"
        )
    return given


def _of_names(pattern: str) -> str:
    if "/" in pattern:
        raise ValueError("is for names, and `folder` for their place; give each folder a pull")
    return pattern


Patterns = OneOrMore[Annotated[Text, AfterValidator(_of_names)]]


class Files(WithoutManifest):
    """What pulls of files share. They choose their files as `without_manifest` does."""

    entity: str
    folder: Text
    files: Patterns = ("*",)
    ignore: Patterns = ()
    replaced: AnyCase[Literal["correction", "next"]] | None = None
    """How to take new content under an old name. Without it, the name and the records decide."""


class Folder(Files):
    kind: Literal["folder"] = "folder"

    @property
    def origin(self) -> tuple[object, ...]:
        return (self.folder,)


class Sftp(Files):
    kind: Literal["sftp"] = "sftp"
    host: Annotated[str, AfterValidator(_host)]
    port: Annotated[int, Field(gt=0, lt=2**16)] = 22
    host_key: OneOrMore[Annotated[str, AfterValidator(_fingerprint)]] = ()
    """The server's fingerprint or public key. Several may be listed while it changes its own."""
    user: Text
    password: Secret | None = None
    private_key: Secret | None = None
    passphrase: Secret | None = None
    """The passphrase of the private key."""

    @model_validator(mode="after")
    def _both_sides_are_known(self) -> Self:
        if not self.host_key:
            raise ValueError(f"needs `host_key`, or anyone could pose as the server. {HOW_TO_PIN}")
        if not (self.password or self.private_key):
            raise ValueError("needs `password` or `private_key`, as {secret: NAME}")
        return self

    @property
    def origin(self) -> tuple[object, ...]:
        return self.host, self.port, self.user, self.folder
