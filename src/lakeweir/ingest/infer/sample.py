"""Read the first records of a file with intake's own readers, before there are any rules."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from lakeweir.core.errors import DataError
from lakeweir.ingest.formats import read_chunks
from lakeweir.ingest.holds.content.card_numbers import masked
from lakeweir.ingest.holds.content.cards import Cards
from lakeweir.ingest.readers import Chunk, UnreadableError
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names

ROWS_SAMPLED, _CELLS_SAMPLED = 20_000, 1_000_000
Values = Sequence[str | None]


@dataclass(frozen=True)
class Sample:
    columns: Mapping[str, Values]
    """The values, by each column's name in Bronze."""
    malformed: tuple[str, ...]
    """The raw lines whose number of fields differs from the header's."""
    headers: Mapping[str, str]
    """The headers as the file wrote them, by each column's name in Bronze."""
    titles: tuple[str, ...]
    """The lines above the header, each with its cells joined by spaces."""
    format: str = ""
    has_header_row: bool = False
    """The column names came from a row of the file, which may really be a record."""

    @property
    def rows(self) -> list[Values]:
        return list(zip(*self.columns.values(), strict=True))

    def without(self, rows: set[int]) -> "Sample":
        kept = {
            name: [value for row, value in enumerate(values) if row not in rows]
            for name, values in self.columns.items()
        }
        return replace(self, columns=kept)


def read_sample(file: Path, options: Mapping[str, object]) -> Sample:
    # The readers know none of its column names, and so find the header by its looks.
    chunks = _read(file, options)
    rows = pa.concat_tables([chunk.rows for chunk in chunks], promote_options="default")
    most = min(ROWS_SAMPLED, _CELLS_SAMPLED // rows.num_columns)
    rows = rows.sort_by("_source_row").slice(0, most)
    intact = rows.filter(rows["_malformed"].is_null()).drop_columns(["_source_row", "_malformed"])
    above = (title for section in chunks[0].sections[:1] for title in section.titles)
    columns = intact.to_pydict()
    for name in _with_card_numbers(chunks, options) & columns.keys():
        columns[name] = [value and masked(value) for value in columns[name]]
    return Sample(
        columns=columns,
        malformed=tuple(rows["_malformed"].drop_null().to_pylist()),
        headers=dict(zip(bronze_names(chunks[0].headers), chunks[0].headers, strict=True)),
        titles=tuple(" ".join(filter(None, cells)) for row, cells in above if row),
        format=chunks[0].format,
        has_header_row=any(section.row for section in chunks[0].sections),
    )


def sampling_rules(options: Mapping[str, object]) -> Entity:
    columns = {"sampled": {"type": "text", "from": "no such header"}}
    return Entity.model_validate({"file": options, "columns": columns})


def _with_card_numbers(chunks: list[Chunk], options: Mapping[str, object]) -> set[str]:
    cards = Cards(sampling_rules(options), "sample")
    for chunk in chunks:
        cards.add(chunk)
    return set(cards.found())


def _read(file: Path, options: Mapping[str, object]) -> list[Chunk]:
    entity = sampling_rules(options)
    try:
        with file.open("rb") as stream:
            return _largest_sheet(list(_first(read_chunks(stream, file.name, entity))))
    except UnreadableError as error:
        message = str(error)
        for option in ("encoding", "sheet", "header", "records"):  # There are no rules yet.
            message = message.replace(f"file.{option}", f"--{option}")
        raise DataError(f"{file} {message}. Nothing was written.") from error


def _first(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    rows = 0
    for chunk in chunks:
        yield chunk
        if (rows := rows + chunk.rows.num_rows) >= ROWS_SAMPLED:
            return


def _largest_sheet(chunks: list[Chunk]) -> list[Chunk]:
    cells: Counter[str | None] = Counter()
    for chunk in chunks:
        cells[chunk.sheet] += chunk.rows.num_rows * len(chunk.columns)
    return [chunk for chunk in chunks if chunk.sheet == cells.most_common(1)[0][0]]
