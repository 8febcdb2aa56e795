"""The tables that follow from the rules alone, which therefore need no SQL to be traced."""

from collections.abc import Iterable, Iterator, Mapping

from lakeweir.project.rules.entities import AS_OF, Entity
from lakeweir.project.rules.expressions import parse_expression
from lakeweir.project.rules.headers import normalise
from lakeweir.transform.catalog.shapes import Flow, Shape

_SOURCE_ROW = ("_delivery", "_source_file", "_source_row")
_LINEAGE = (*_SOURCE_ROW, "_run_id", "_ingested_at")
_JUDGED = ("_disposition", "_fault")


def entity_shapes(entities: Mapping[str, Entity]) -> Iterator[Shape]:
    for name, entity in entities.items():
        yield from _shapes(name, entity)


def _shapes(name: str, entity: Entity) -> Iterator[Shape]:
    bronze, silver = f"bronze.{name}", f"silver.{name}"
    hashed = ("_content_hash",) if entity.files_overlap else ()
    counted = (*hashed, "_occurrence") if hashed else ()
    grain = entity.key or counted or _SOURCE_ROW
    declared = {column: _flow(name, entity, column) for column in entity.columns}
    carried = (*counted, *([AS_OF] if entity.needs_as_of else []))
    yield Shape(
        table=silver,
        name=name,
        kind="silver",
        columns=declared | _own((*carried, "_is_stale", *_LINEAGE)),
        upstream=(bronze,),
        grain=grain,
    )

    # The names that Bronze has if the sender spells its headers as the rules do.
    read = entity.read_columns.items()
    headers = (normalise(h) for column, c in read for h in c.join or c.headers or [column])
    yield Shape(
        table=bronze,
        name=name,
        kind="bronze",
        columns=_own((*headers, "_malformed", "_schema_version", *_LINEAGE)),
        grain=_SOURCE_ROW,
        is_open=True,
    )

    doubted = ("_has_unreadable",) if entity.version else ()
    copies = {column: Flow(sources=((silver, column),), is_copy=True) for column in entity.columns}
    yield Shape(
        table=f"staging.{name}",
        name=name,
        kind="staging",
        columns=copies | _own((*hashed, *doubted, "_is_delete", *_JUDGED, *_LINEAGE)),
        upstream=(bronze,),
        grain=_SOURCE_ROW,
    )
    until = ("_until",) if entity.kind == "snapshot" else ()
    reasons = ("_is_delete", *until, *_JUDGED, "_raw_record", "_is_pending")
    yield Shape(
        table=f"set_aside.{name}",
        name=name,
        kind="set_aside",
        columns=copies | _own((*carried, *doubted, "_is_stale", *_LINEAGE, *reasons)),
        upstream=(bronze,),
        grain=_SOURCE_ROW,
    )
    if entity.kind == "snapshot":
        yield Shape(
            table=f"{silver}_history",
            name=name,
            kind="history",
            columns=copies | _own(("_valid_from", "_valid_to", "_is_stale", *_LINEAGE)),
            upstream=(silver, f"set_aside.{name}"),
            grain=(*entity.key, "_valid_from"),
        )


def _flow(name: str, entity: Entity, column: str) -> Flow:
    if compute := entity.columns[column].compute:
        read = parse_expression(compute, entity.types).columns
        return Flow(sources=tuple((f"silver.{name}", other) for other in read))
    return Flow()  # Which headers bind to it is known only once there are files.


def _own(columns: Iterable[str]) -> dict[str, Flow]:
    return dict.fromkeys(columns, Flow())
