"""Load a whole project, or report every reason why it does not load."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from lakeweir.core.errors import ConfigError, Problem, UsageError, suggest
from lakeweir.project.layout import Layout
from lakeweir.project.parsing.document import Document
from lakeweir.project.parsing.schema import Place
from lakeweir.project.pulls.consistency import pull_faults
from lakeweir.project.pulls.kinds import Pull
from lakeweir.project.rules.business import BusinessCheck, Coverage
from lakeweir.project.rules.consistency import entity_faults, parent_circle
from lakeweir.project.rules.entities import Entity, RulesFile
from lakeweir.project.settings.environments import Settings
from lakeweir.project.settings.senders import entity_faults_of_senders


@dataclass(frozen=True)
class Source:
    name: str
    file: str
    entities: tuple[str, ...]
    pulls: tuple[Pull, ...]
    business_checks: tuple[str, ...]


@dataclass(frozen=True)
class Project:
    layout: Layout
    settings: Settings
    entities: Mapping[str, Entity]
    sources: tuple[Source, ...]
    business_checks: Mapping[str, BusinessCheck]
    coverage: Coverage = field(default_factory=dict)

    def entity(self, name: str) -> Entity:
        if name not in self.entities:
            raise UsageError(f"No entity {name!r} in rules/; {suggest(name, self.entities)}")
        return self.entities[name]

    @property
    def renames(self) -> dict[str, str]:
        """Each renamed entity's current name, by its former name."""
        return {old: name for name, entity in self.entities.items() for old in entity.renamed_from}

    def source_of(self, entity: str) -> Source:
        return next(source for source in self.sources if entity in source.entities)

    def problem(self, source: Source, place: Place, message: str) -> Problem:
        """Build a `Problem` that points at a line of the source's rules file."""
        document = Document.read(self.layout.root / source.file, self.layout.root)
        return Problem(source.file, document.line(place), message)

    def timezone_of(self, entity: str) -> str:
        return self.entities[entity].file.timezone or self.settings.timezone


def load_settings(layout: Layout) -> Settings:
    """Load only `weir.yml`, for commands that must work even while the rules are broken."""
    weir_yml = Document.read(layout.settings, layout.root)
    settings = _settings(weir_yml)
    if settings is None or weir_yml.problems:
        raise ConfigError(weir_yml.problems)
    return settings


def load_project(layout: Layout) -> Project:
    weir_yml = Document.read(layout.settings, layout.root)
    settings = _settings(weir_yml)
    zone = settings.timezone if settings else "UTC"
    documents = Document.read_folder(layout.rules, layout.root)

    declared: dict[str, Entity | None] = {}
    homes: dict[str, Document] = {}
    sources = []
    checks: list[tuple[Document, str, BusinessCheck]] = []
    covered: list[tuple[Document, Coverage]] = []
    for document in documents:
        for name, body in _entity_bodies(document).items():
            if name in homes:
                document.report(("entities", name), f"is also declared in {homes[name].name}")
                continue
            homes[name] = document
            declared[name] = document.validate(Entity, body, ("entities", name))
        if document.data and (rules := document.validate(RulesFile, document.data)):
            names, check_names = tuple(rules.entities), tuple(rules.business_checks)
            sources.append(Source(rules.source, document.name, names, rules.pull, check_names))
            _check_pulls(document, rules, declared, zone)
            checks += [(document, *named) for named in rules.business_checks.items()]
            covered.append((document, rules.coverage))

    entities = {name: entity for name, entity in sorted(declared.items()) if entity}
    for name, home in homes.items():
        _check_entity(name, home, declared, zone)
    _check_together(entities, homes)
    _check_renames(entities, homes)
    _check_business(checks, declared)
    if settings and not any(document.problems for document in documents):
        _check_environments(weir_yml, settings, sources, entities)
        reporting = settings.reporting_currency
        for place, message in reporting.faults(entities) if reporting else ():
            weir_yml.report(("reporting_currency", *place), message)
    coverage = _coverage(covered, [check for *_, check in checks])
    problems = [problem for document in (weir_yml, *documents) for problem in document.problems]
    if problems or settings is None:
        raise ConfigError(problems)
    business_checks = {name: check for _, name, check in checks}
    return Project(layout, settings, entities, tuple(sources), business_checks, coverage)


def _coverage(parts: list[tuple[Document, Coverage]], checks: list[BusinessCheck]) -> Coverage:
    tables = {side.table for check in checks for side in (check.ours, check.theirs)}
    merged: Coverage = {}
    for document, coverage in parts:
        for table, lines in coverage.items():
            merged[table] = merged.get(table, {}) | lines
            if table not in tables:
                message = f"no business check reads {table}; {suggest(table, tables)}"
                document.report(("coverage", table), message)
    return merged


def _settings(weir_yml: Document) -> Settings | None:
    settings = None if weir_yml.data is None else weir_yml.validate(Settings, weir_yml.data)
    for fault in settings.faults() if settings else ():
        weir_yml.report(*fault)
    return settings


def _entity_bodies(document: Document) -> dict[str, object]:
    bodies = document.data.get("entities") if isinstance(document.data, dict) else None
    return bodies if isinstance(bodies, dict) else {}


def _check_pulls(
    document: Document, rules: RulesFile, declared: Mapping[str, Entity | None], zone: str
) -> None:
    for index, pull in enumerate(rules.pull):
        if pull.entity not in rules.entities:
            hint = suggest(pull.entity, rules.entities)
            document.report(("pull", index, "entity"), f"no such entity in this file; {hint}")
        if entity := declared.get(pull.entity):
            faults = pull_faults(pull, entity, entity.file.timezone or zone, rules.pull[:index])
            for place, message in faults:
                document.report(("pull", index, *place), message)


def _check_environments(
    weir_yml: Document, settings: Settings, sources: list[Source], entities: Mapping[str, Entity]
) -> None:
    pullable = [source.name for source in sources if source.pulls]
    for name, environment in settings.environments.items():
        for source in environment.pulls.keys() - pullable:
            message = f"no source {source!r} with a `pull`; {suggest(source, pullable)}"
            weir_yml.report(("environments", name, "pulls", source), message)
        for each in (each for each in sources if each.name in environment.pulls):
            if any(pull.kind == "folder" for pull in each.pulls):
                message = (
                    "pulls from a folder, which the timer in Azure cannot reach; take it out here, "
                    f"and run `weir pull {each.name} --env {name}` where the folder is"
                )
                weir_yml.report(("environments", name, "pulls", each.name), message)
        for place, message in entity_faults_of_senders(environment.senders, entities):
            weir_yml.report(("environments", name, "senders", *place), message)


def _check_entity(
    name: str, home: Document, declared: Mapping[str, Entity | None], zone: str
) -> None:
    entity, lost = _valid_part(_entity_bodies(home)[name])
    if entity:
        for place, message in entity_faults(entity, entity.file.timezone or zone, declared, lost):
            home.report(("entities", name, *place), message)


def _valid_part(body: object) -> tuple[Entity | None, list[Place]]:
    """Load an entity minus its invalid keys, so that others can be checked. Also list those cut."""
    body = deepcopy(body)
    lost: list[Place] = []
    while True:
        try:
            return Entity.model_validate(body), lost
        except ValidationError as error:
            if not (place := _cut(body, error.errors()[0]["loc"])):
                return None, lost
            lost.append(place)


def _cut(node: Any, place: Place) -> Place:
    """Delete the deepest existing key on the path `place`, and return the path that was deleted."""
    step = place[0] if place else None
    is_key = isinstance(node, dict) and step in node
    is_item = isinstance(node, list) and isinstance(step, int)
    if not (is_key or is_item):
        return ()
    if inner := _cut(node[step], place[1:]):
        return (place[0], *inner)
    # The items after it go too, or they would be reported under the wrong number.
    del node[step if is_key else slice(step, None)]
    return place[:1]


def _check_together(entities: Mapping[str, Entity], homes: Mapping[str, Document]) -> None:
    taken = {"quarantine": "silver.quarantine"}
    for name, entity in entities.items():
        taken[f"stg_{name}"] = f"the staging model of {name}"
        if entity.kind == "snapshot":
            taken[f"{name}_history"] = f"the history of {name}"
    for name, home in homes.items():
        if name in taken:
            home.report(("entities", name), f"{taken[name]} has this name; choose another")
    if circle := parent_circle(entities):
        homes[circle[0]].report(
            ("entities", circle[0], "parents"),
            f"{' -> '.join(circle)} is a circle; a parent must be built before its children",
        )


def _check_renames(entities: Mapping[str, Entity], homes: Mapping[str, Document]) -> None:
    """Check that no `renamed_from` name is still declared, or is claimed by two entities."""
    owners: dict[str, str] = {}
    for name, entity in entities.items():
        place = ("entities", name, "renamed_from")
        for old in entity.renamed_from:
            if old in homes:
                homes[name].report(place, f"{old} is still declared, in {homes[old].name}")
            elif old in owners:
                homes[name].report(place, f"{old} is already an earlier name of {owners[old]}")
            owners.setdefault(old, name)


def _check_business(
    checks: list[tuple[Document, str, BusinessCheck]], declared: Mapping[str, Entity | None]
) -> None:
    homes: dict[str, Document] = {}
    owners = {name: name for _, name, _ in checks}
    for document, name, check in checks:
        for former in check.renamed_from:
            if (owner := owners.setdefault(former, name)) != name or former == name:
                message = f"the decisions of {former} belong to the check {owner} already"
                document.report(("business_checks", name, "renamed_from"), message)
        if homes.setdefault(name, document) is not document:
            document.report(("business_checks", name), f"is also declared in {homes[name].name}")
        for which, side in (("ours", check.ours), ("theirs", check.theirs)):
            for index, upstream in enumerate(side.upstream or ()):
                if upstream.entity not in declared:
                    message = f"no entity {upstream.entity!r}; {suggest(upstream.entity, declared)}"
                    document.report(("business_checks", name, which, "upstream", index), message)
