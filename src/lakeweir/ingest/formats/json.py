"""JSON: an array of objects, perhaps inside one object, or one object to a line."""

from lakeweir.ingest.formats._format import Format, opens_with
from lakeweir.ingest.readers.json.reader import read_json
from lakeweir.ingest.readers.summaries import without_summaries

FORMAT = Format(
    name="JSON",
    endings=(".json", ".jsonl", ".ndjson"),
    signature=opens_with(r'\{\s*["}]|\[\s*(\{|\]\s*$)'),
    read=lambda file: without_summaries(read_json(file.stream, file.entity), file.entity),
    options=("encoding", "records", "leave_out"),
    has_typed_numbers=True,
)
