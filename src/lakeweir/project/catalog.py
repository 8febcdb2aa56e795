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
"""In rising order: no person; an id that stands for one; a name or an address; health or worse."""

ColumnLink = Annotated[str, Field(pattern=r"^[^.\s]+(\.[^.\s]+)+$")]


class ColumnEntry(Declared):
    meaning: str | None = None
    personal: AnyCase[Personal] | None = None
    """Left out, nobody has said: that is not the same as `none`."""

    @property
    def is_personal(self) -> bool:
        return self.personal not in (None, "none")


class Stewardship(Declared):
    """At the top of a file, these hold for each of its tables that gives none of its own."""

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
    """Those that implement it, each as `table.column`."""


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
    """False if a file did not load, and so says nothing here."""
    homes: Mapping[Place, Document] = field(default_factory=dict)
    """The file of each table and term."""

    def has(self, place: Place) -> bool:
        return place[:2] in self.homes

    def problem(self, place: Place, message: str) -> Problem:
        home = self.homes[place[:2]]
        return Problem(home.name, home.line(place), f"{dotted(place)}: {message}")

    def personal_columns(self, entity: str) -> dict[str, Personal]:
        """With their class. A column that nobody has classified is not among them."""
        columns = self.entities.get(entity, TableEntry()).columns
        return {name: c.personal for name, c in columns.items() if c.personal and c.is_personal}


def load_catalog(layout: Layout, entities: Mapping[str, Entity]) -> Catalog:
    """For what must not go on with a faulty one."""
    catalog = read_catalog(layout, entities)
    if catalog.problems:
        raise ConfigError(catalog.problems)
    return catalog


def read_catalog(layout: Layout, entities: Mapping[str, Entity]) -> Catalog:
    """As much of it as loads, with its problems."""
    documents = Document.read_folder(layout.catalog, layout.root)
    files = _validated(documents)
    for document, file in files:
        for name, entry in file.entities.items():
            _check_entry(document, name, entry, entities)
    return Catalog(
        {name: entry.under(file) for _, file in files for name, entry in file.entities.items()},
        {name: entry.under(file) for _, file in files for name, entry in file.models.items()},
        {name: term for _, file in files for name, term in file.glossary.items()},
        tuple(_problems(documents)),
        len(files) == len(documents),
        {place: document for document, file in files for place in _places(file)},
    )


def shape_problems(layout: Layout) -> list[Problem]:
    """What can be said of the catalog while the rules do not load."""
    documents = Document.read_folder(layout.catalog, layout.root)
    _validated(documents)
    return _problems(documents)


def _validated(documents: list[Document]) -> list[tuple[Document, CatalogFile]]:
    files = []
    homes: dict[Place, Document] = {}
    for document in documents:
        if document.data is None or not (file := document.validate(CatalogFile, document.data)):
            continue
        files.append((document, file))
        for place in _places(file):
            if homes.setdefault(place, document) is not document:
                document.report(place, f"is also described in {homes[place].name}")
    return files


def _places(file: CatalogFile) -> list[Place]:
    return [(part, name) for part in _SECTIONS for name in getattr(file, part)]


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


def _problems(documents: list[Document]) -> list[Problem]:
    return [problem for document in documents for problem in document.problems]
