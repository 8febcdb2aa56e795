"""Reads and validates what hand-written dbt models declare in their `meta`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError

from lakeweir.core.errors import ConfigError, Problem, suggest
from lakeweir.core.records import digest
from lakeweir.project.load import Project
from lakeweir.project.meta import Days, Meta, Model, names_in
from lakeweir.project.parsing import Document, Place, dotted, explain
from lakeweir.project.rules.entities import TIMES
from lakeweir.transform.dbt.windows import windows_across
from lakeweir.transform.graph import Graph, Node

_TABLES = ("table", "incremental")
_PUBLISHED = ("silver", "gold")
_PLAIN_READ = re.compile(
    r'\b(?:from|join)\s+"?(bronze|staging|silver|set_aside|gold|seeds)"?\."?(\w+)', re.IGNORECASE
)
_OWN_READ = re.compile(r"\b(?:from|join)\s+\{\{-?\s*this\s*-?\}\}", re.IGNORECASE)


def declared_models(graph: Graph, project: Project, dbt: Path) -> tuple[Model, ...]:
    """Return the hand-written models, or raise `ConfigError` with everything wrong in them."""
    models = []
    problems: list[Problem] = []
    for node in graph.values():
        if not node.is_generated:
            problems += _unseen_reads(node)
        if node.is_generated or node.table is None or node.kind == "seed":
            continue
        faults = list(_near_misses(node))
        try:
            meta = Meta.model_validate(node.config.get("meta") or {})
        except ValidationError as error:
            faults += explain(error, Meta)
        else:
            faults += _faults(node, meta, graph)
            faults += _day_faults(node, meta, graph, project)
            faults += _conversion_faults(node, meta, graph, project)
            problems += _across_days(node, meta.days) if meta.days else ()
            upstream = _upstream(node, graph)
            compared = (each.table for each in (meta.mirrors, *meta.sums) if each)
            tables = {name: upstream[name].table for name in compared if name in upstream}
            fields = meta.model_dump(exclude={"gates", "table_reason"})
            if meta.converts:
                fields["reporting_currency"] = project.settings.reporting_currency
            fields |= _built_from(node, graph)
            models.append(Model(name=node.name, table=node.table, upstream=tables, **fields))
        problems += [_problem(node, dbt, place, message) for place, message in faults]
    problems += _unknown_sides(graph, project)
    if project.settings.money_on_one_fact and not problems:
        problems += misplaced_money(project, models)
    if problems:
        raise ConfigError(problems)
    return tuple(models)


def misplaced_money(project: Project, models: Sequence[Model]) -> Iterator[Problem]:
    """Find money columns not on exactly one fact, which a report could miss or count twice."""
    facts: dict[tuple[str, str], list[str]] = defaultdict(list)
    for model in models:
        if model.mirrors:
            read = {name for sql in model.mirrors.amounts.values() for name in names_in(sql)}
            for column in read:
                facts[model.mirrors.table, column].append(model.name)
    for name, entity in project.entities.items():
        for column in entity.money_columns:
            found, is_control = facts[name, column], entity.columns[column].control
            if len(found) == (0 if is_control else 1):
                continue
            where = f"is on {' and '.join(found)}" if found else "is on no fact"
            rule = "a control total is on none" if is_control else "money is on exactly one"
            advice = "" if found else "; mirror it, or mark it `control: true`"
            message = f"{name}.{column} {where}, and {rule}{advice}"
            place = ("entities", name, "columns", column)
            yield project.problem(project.source_of(name), place, message)


def _unknown_sides(graph: Graph, project: Project) -> Iterator[Problem]:
    tables = {node.table for node in graph.values() if node.table}
    for source in project.sources:
        for name in source.business_checks:
            check = project.business_checks[name]
            for which, side in (("ours", check.ours), ("theirs", check.theirs)):
                if side.table not in tables:
                    message = f"{name}: no table {side.table}; {suggest(side.table, tables)}"
                    yield project.problem(source, ("business_checks", name, which, "from"), message)


def _unseen_reads(node: Node) -> Iterator[Problem]:
    """Find tables read without `ref()` or `source()`, whose changes would not rebuild the model."""
    for read in _PLAIN_READ.finditer(node.bare_code):
        advice = f"reads {read[1]}.{read[2]} by name, and would go stale; use ref() or source()"
        yield node.problem_at(read.end(), advice)


def _across_days(node: Node, days: Days) -> Iterator[Problem]:
    """Find windows across days, and reads of `{{ this }}`, which go stale when built by day."""
    advice = f"partition it by {days.column}, or drop `days` and make the model a table"
    for position in windows_across(node.bare_code, days.column):
        yield node.problem_at(position, f"has a window across days, and would go stale; {advice}")
    for read in _OWN_READ.finditer(node.bare_code):
        message = "reads its own table, and would go stale; write it as if built whole"
        yield node.problem_at(read.end(), message)


def _near_misses(node: Node) -> Iterator[tuple[Place, str]]:
    """Find keys in `meta` that look like typos. Other unknown keys may be a team's own."""
    meta = node.config.get("meta")
    for key in meta if isinstance(meta, dict) else ():
        if key not in Meta.model_fields and get_close_matches(key, Meta.model_fields, cutoff=0.8):
            yield (key,), f"unknown key; {suggest(key, Meta.model_fields)}"


def _faults(node: Node, meta: Meta, graph: Graph) -> Iterator[tuple[Place, str]]:
    is_published = (node.table or "").partition(".")[0] in _PUBLISHED
    if node.kind in _TABLES and not (meta.table_reason or "").strip():
        yield ("table_reason",), "is required of a table: say why it earns its storage"
    if not meta.grain and (is_published or node.kind == "incremental"):
        yield ("grain",), "is required: list the columns that tell one row from another"
    if is_published and node.kind not in (*_TABLES, "view"):
        yield (), f"a {node.kind} has no gates; use table, incremental or view"
    if is_published and node.kind == "view" and len(set(_relations_read(node, graph))) > 1:
        yield (), "a view over several tables shows a bad join before any gate can; make it a table"
    if node.kind == "view" and any(gate.severity == "error" for gate in meta.gates):
        yield ("gates",), "cannot hold a view back; put them on the table that it reads"
    if node.kind == "incremental":
        key = node.config.get("unique_key") or meta.grain
        columns = key if isinstance(key, list | tuple) else [key]
        strategy = node.config.get("incremental_strategy") or "merge"
        if strategy != "merge" or set(columns) != set(meta.grain):
            yield ("grain",), "is what the merge uses; drop unique_key and incremental_strategy"

    upstream = _upstream(node, graph)
    for key, declared in (("mirrors", meta.mirrors), *(("sums", each) for each in meta.sums)):
        if declared and declared.table not in upstream:
            yield (key, "table"), f"is no table upstream; {suggest(declared.table, upstream)}"
    parents = [graph[parent].name for parent in node.parents]
    for index, gate in enumerate(meta.gates):
        if gate.references and (table := gate.references.table) not in parents:
            advice = f"add `-- depends_on: {{{{ ref('{table}') }}}}` so that it is built first"
            yield ("gates", index, "references", "table"), f"is not a ref of this model; {advice}"


def _day_faults(
    node: Node, meta: Meta, graph: Graph, project: Project
) -> Iterator[tuple[Place, str]]:
    if meta.days and node.kind != "incremental":
        yield ("days",), "applies only to an incremental model"
    entities = [name for name in _upstream(node, graph) if name in project.entities]
    for name, columns in meta.days.follows.items() if meta.days else ():
        if name not in entities:
            yield ("days", "follows", name), f"is no entity upstream; {suggest(name, entities)}"
            continue
        entity = project.entities[name]
        times = [column for column, kind in entity.types.items() if kind in TIMES]
        known = ["as_of"] if entity.kind == "snapshot" else times
        for column in set(columns) - set(known):
            yield ("days", "follows", name), f"cannot follow {column!r}; {suggest(column, known)}"


def _conversion_faults(
    node: Node, meta: Meta, graph: Graph, project: Project
) -> Iterator[tuple[Place, str]]:
    if not meta.converts:
        if meta.rate_for:
            yield ("rate_for",), "applies only to a model that `converts`"
        return
    if not project.settings.reporting_currency:
        yield ("converts",), "needs `reporting_currency` in weir.yml"
    elif not any(graph[parent].rate_day for parent in node.parents):
        yield ("converts",), "reads no rates; end the model with {{ weir_convert('its_rows') }}"
    if not meta.rate_for:
        yield ("rate_for",), "is required with `converts`: name the date that chooses the rate"
    if not meta.mirrors or node.kind not in _TABLES:
        yield ("converts",), "applies only to a table that `mirrors`; a summary `sums` the result"
        return
    amounts = meta.mirrors.amounts
    for name, amount in meta.converts.items():
        if amount not in amounts:
            yield ("converts", name), f"{amount} is not mirrored; {suggest(amount, amounts)}"
        if name in (*amounts, *meta.not_money):
            yield ("converts", name), "is also under mirrors.amounts or not_money; rename it"


def _relations_read(node: Node, graph: Graph) -> Iterable[str]:
    yield from node.sources
    for parent in map(graph.__getitem__, node.parents):
        yield from _relations_read(parent, graph) if parent.table is None else [parent.table]


def _built_from(node: Node, graph: Graph) -> dict[str, object]:
    nodes = [node, *_ancestors(node, graph).values()]
    return {
        "version": digest(sorted(each.fingerprint for each in nodes if not each.is_generated)),
        "entities": sorted({each.entity for each in nodes if each.is_generated}),
    }


def _upstream(node: Node, graph: Graph) -> dict[str, Node]:
    """Return every table that a node is built from, by model name."""
    return {name: parent for name, parent in _ancestors(node, graph).items() if parent.table}


def _ancestors(node: Node, graph: Graph) -> dict[str, Node]:
    found: dict[str, Node] = {}
    waiting = list(node.parents)
    while waiting:
        parent = graph[waiting.pop()]
        if parent.name not in found:
            found[parent.name] = parent
            waiting += parent.parents
    return found


def _problem(node: Node, dbt: Path, place: Place, message: str) -> Problem:
    text = f"{node.name}: {dotted(('meta', *place)) + ': ' if place else ''}{message}"
    if node.described_in:
        document = Document.read(dbt / node.described_in, dbt)
        for index, entry in enumerate(document.data.get("models") or ()):
            if entry.get("name") == node.name:
                meta: Place = ("meta",) if "meta" in entry else ("config", "meta")
                line = document.line(("models", index, *meta, *place))
                return Problem(f"dbt/{document.name}", line, text)
    return Problem(f"dbt/{node.file}", 1, text)
