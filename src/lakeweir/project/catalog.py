"""`catalog/*.yml`: what tables and columns mean. Types, keys and grains stay in the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from lakeweir.core.errors import ConfigError, Problem, suggest
from lakeweir.project.layout import Layout
from lakeweir.project.parsing.document import Document
from lakeweir.project.parsing.schema import AnyCase, Declared, OneOrMore, Place, Shorthand, dotted
from lakeweir.project.rules.entities import Entity, Name

Personal = Literal["none", "pseudonym", "direct", "sensitive"]
"""A class of personal data: none, an id of a person, a name or address, or health data and such."""

ColumnLink = Annotated[str, Field(pattern=r"^[^.\s]+(\.[^.\s]+)+$")]


class ColumnEntry(Declared):
    meaning: str | None = None
    personal: AnyCase[Personal] | None = None
    """Its class of personal data. Left out, it is unclassified, which is not `none`."""

    @property
    def is_personal(self) -> bool:
        return self.personal not in (None, "none")


class Stewardship(Declared):
    """Who looks after a table. At the top of a file, these are defaults for its tables."""

    owner: str | None = None
    """Who answers questions about it."""
    domain: str | None = None
    """The part of the business, such as payments."""
    source: str | None = None
    """The system that it comes from."""
    refresh: str | None = None
    """When new rows come, in words."""


class TableEntry(Stewardship):
    meaning: str | None = None
    columns: dict[AnyCase[str], Annotated[ColumnEntry, Shorthand("meaning")]] = Field(
        default_factory=dict
    )

    def under(self, file: Stewardship) -> "TableEntry":
        unsaid = Stewardship.model_fields.keys() - self.model_fields_set
        return self.model_copy(update={key: getattr(file, key) for key in unsaid})


class Term(Declared):
    meaning: str
    columns: OneOrMore[ColumnLink] = ()
    """The columns that implement it, each as `table.column`."""


class CatalogFile(Stewardship):
    entities: dict[Name, TableEntry] = Field(default_factory=dict)
    """An entry describes the entity's Bronze and Silver tables alike."""
    models: dict[str, TableEntry] = Field(default_factory=dict)
    """The project's own dbt models."""
    glossary: dict[str, Annotated[Term, Shorthand("meaning")]] = Field(default_factory=dict)


_SECTIONS = ("entities", "models", "glossary")


@dataclass(frozen=True)
class Catalog:
    entities: Mapping[str, TableEntry]
    models: Mapping[str, TableEntry]
    glossary: Mapping[str, Term]
    problems: tuple[Problem, ...] = ()
    is_whole: bool = True
    """False if a catalog file failed to load, so that its entries are missing here."""
    homes: Mapping[Place, Document] = field(default_factory=dict)
    """The catalog file that describes each table and glossary term."""

    def has(self, place: Place) -> bool:
        return place[:2] in self.homes

    def problem(self, place: Place, message: str) -> Problem:
        home = self.homes[place[:2]]
        return Problem(home.name, home.line(place), f"{dotted(place)}: {message}")

    def personal_columns(self, entity: str) -> dict[str, Personal]:
        """Return an entity's personal columns with their class. Unclassified ones are left out."""
        columns = self.entities.get(entity, TableEntry()).columns
        return {name: c.personal for name, c in columns.items() if c.personal and c.is_personal}


def load_catalog(layout: Layout, entities: Mapping[str, Entity]) -> Catalog:
    """Read the catalog, and raise `ConfigError` if it has any problem."""
    catalog = read_catalog(layout, entities)
    if catalog.problems:
        raise ConfigError(catalog.problems)
    return catalog


def read_catalog(layout: Layout, entities: Mapping[str, Entity] | None) -> Catalog:
    """Read as much of the catalog as loads. `entities` is None while the rules do not load."""
    documents = Document.read_folder(layout.catalog, layout.root)
    files: list[CatalogFile] = []
    homes: dict[Place, Document] = {}
    first_homes: dict[Place, Document] = {}
    for document in documents:
        if document.data is None or not (file := document.validate(CatalogFile, document.data)):
            continue
        files.append(file)
        for place in ((part, name) for part in _SECTIONS for name in getattr(file, part)):
            if (first := first_homes.setdefault(place, document)) is not document:
                document.report(place, f"is also described in {first.name}")
            homes[place] = document
        if entities is not None:
            for name, entry in file.entities.items():
                _check_entry(document, name, entry, entities)
    return Catalog(
        {name: entry.under(file) for file in files for name, entry in file.entities.items()},
        {name: entry.under(file) for file in files for name, entry in file.models.items()},
        {name: term for file in files for name, term in file.glossary.items()},
        tuple(problem for document in documents for problem in document.problems),
        len(files) == len(documents),
        homes,
    )


def _check_entry(
    document: Document, name: str, entry: TableEntry, entities: Mapping[str, Entity]
) -> None:
    if name not in entities:
        document.report(("entities", name), f"no such entity in rules/; {suggest(name, entities)}")
        return
    declared = entities[name].columns
    for column in entry.columns.keys() - declared.keys():
        message = f"no such column in the rules; {suggest(column, declared)}"
        document.report(("entities", name, "columns", column), message)
