"""Write a table as pyarrow's CSV writer would, but faster for times that have a zone."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

_ROWS_AT_A_TIME = 65_536
_UTC_SECONDS = pa.timestamp("s", "UTC")


def csv_bytes(rows: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    pa.csv.write_csv(rows.schema.empty_table(), sink)
    for batch in rows.to_batches(_ROWS_AT_A_TIME):
        cells = (pc.fill_null(_cells(column), "") for column in batch.columns)
        lines = _joined(pc.binary_join_element_wise(*cells, ","), "\n")
        whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")
        sink.write(whole[0].as_buffer())
    return sink.getvalue()


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return _cells(column.dictionary_decode())
    if column.type == _UTC_SECONDS:
        return _joined(column.cast(pa.timestamp("s")).cast(pa.string()), "Z")
    text = column.cast(pa.string())
    if pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type):
        return text
    return _joined('"', pc.replace_substring(text, '"', '""'), '"')


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
