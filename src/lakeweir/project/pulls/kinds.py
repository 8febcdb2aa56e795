"""The download and Postgres pulls, and the union of every kind of `pull`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt

from lakeweir.project.parsing.schema import Declared, OneOrMore, Time
from lakeweir.project.pulls.files import Folder, Sftp
from lakeweir.project.pulls.parts import Incremental, Secret, Text, by_kind, web_address
from lakeweir.project.pulls.rest import Rest


class Download(Declared):
    """A file that is pinned by its size and hash."""

    kind: Literal["download"] = "download"
    entity: str
    url: Annotated[str, AfterValidator(web_address)]
    bytes: PositiveInt
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)]
    member: str | None = None
    rows: NonNegativeInt | None = None
    as_of: Time | None = None


class Postgres(Declared):
    kind: Literal["postgres"] = "postgres"
    entity: str
    connection: Secret
    """Holds a connection string or URI."""
    table: Text
    """A table or view, as `name` or `schema.name`, in the case in which the database has it."""
    columns: OneOrMore[Text] = ()
    """The only columns to leave the database. Without it, all do."""
    incremental: Incremental | None = None

    @property
    def origin(self) -> tuple[object, ...]:
        """The connection and table that identify the source. If they change, the cursor resets."""
        return self.connection.secret, self.table


_Pulls = Download | Rest | Postgres | Folder | Sftp
Pull = Annotated[_Pulls, by_kind(_Pulls, default="download")]
