"""A whole project, or every reason why it does not load."""

from collections.abc import Mapping
from dataclasses import dataclass

from lakeweir.errors import ConfigError, UsageError, suggest
from lakeweir.project.consistency import entity_faults, parent_circle
from lakeweir.project.document import Document
from lakeweir.project.layout import Layout
from lakeweir.project.rules import Download, Entity, RulesFile
from lakeweir.project.settings import Settings


@dataclass(frozen=True)
class Source:
    name: str
    file: str
    entities: tuple[str, ...]
    downloads: tuple[Download, ...]


@dataclass(frozen=True)
class Project:
    layout: Layout
    settings: Settings
    entities: Mapping[str, Entity]
    sources: tuple[Source, ...]

    def entity(self, name: str) -> Entity:
        if name not in self.entities:
            raise UsageError(f"No entity {name!r} in rules/; {suggest(name, self.entities)}")
        return self.entities[name]

    def source_of(self, entity: str) -> Source:
        return next(source for source in self.sources if entity in source.entities)

    def timezone_of(self, entity: str) -> str:
        return self.entities[entity].file.timezone or self.settings.timezone


def load_project(layout: Layout) -> Project:
    front = Document.read(layout.settings, layout.root)
    settings = None if front.data is None else front.validate(Settings, front.data)
    files = (f for f in layout.rules.rglob("*") if f.suffix.lower() in (".yml", ".yaml"))
    documents = [Document.read(f, layout.root) for f in sorted(files) if f.name[0] != "."]

    declared: dict[str, Entity | None] = {}
    homes: dict[str, Document] = {}
    sources = []
    for document in documents:
        for name, body in _entity_bodies(document).items():
            if name in homes:
                document.report(("entities", name), f"is also declared in {homes[name].name}")
                continue
            homes[name] = document
            declared[name] = document.validate(Entity, body, ("entities", name))
        if document.data and (rules := document.validate(RulesFile, document.data)):
            sources.append(Source(rules.source, document.name, tuple(rules.entities), rules.pull))
            _check_downloads(document, rules, declared)

    entities = {name: entity for name, entity in sorted(declared.items()) if entity}
    _check_entities(entities, declared, homes)
    problems = [problem for document in (front, *documents) for problem in document.problems]
    if problems or settings is None:
        raise ConfigError(problems)
    return Project(layout, settings, entities, tuple(sources))


def _entity_bodies(document: Document) -> dict[str, object]:
    bodies = document.data.get("entities") if isinstance(document.data, dict) else None
    return bodies if isinstance(bodies, dict) else {}


def _check_downloads(
    document: Document, rules: RulesFile, declared: Mapping[str, Entity | None]
) -> None:
    for index, download in enumerate(rules.pull):
        if download.entity not in rules.entities:
            hint = suggest(download.entity, rules.entities)
            document.report(("pull", index, "entity"), f"no such entity in this file; {hint}")
        entity = declared.get(download.entity)
        if entity and entity.kind == "snapshot" and not download.as_of:
            document.report(("pull", index), f"{download.entity} is a snapshot, so give `as_of`")


def _check_entities(
    entities: Mapping[str, Entity],
    declared: Mapping[str, Entity | None],
    homes: Mapping[str, Document],
) -> None:
    taken = {"quarantine": "silver.quarantine"}
    for name, entity in entities.items():
        taken[f"stg_{name}"] = f"the staging model of {name}"
        if entity.kind == "snapshot":
            taken[f"{name}_history"] = f"the history of {name}"
    for name, entity in entities.items():
        for place, message in entity_faults(entity, declared):
            homes[name].report(("entities", name, *place), message)
        if name in taken:
            homes[name].report(("entities", name), f"{taken[name]} has this name; choose another")
    if circle := parent_circle(entities):
        homes[circle[0]].report(
            ("entities", circle[0], "parents"),
            f"{' -> '.join(circle)} is a circle; a parent must be built before its children",
        )
