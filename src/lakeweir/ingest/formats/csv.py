"""CSV has no signature. It is the text that no other format claims."""

from lakeweir.ingest.formats._format import Format
from lakeweir.ingest.readers.csv.reader import read_delimited

FORMAT = Format(
    name="CSV",
    endings=(".csv", ".tsv"),
    signature=lambda file: False,
    read=lambda file: read_delimited(file.stream, file.entity, file.growth),
    options=("encoding", "delimiter", "header", "above_header", "skip_rows"),
)
