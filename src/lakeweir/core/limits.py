"""Limits on the size of inputs. Each is far above real files, and the manual lists them all."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limit:
    most: int
    what: str

    def __str__(self) -> str:
        """Return words for an error message, like "more than the limit of 5,000 columns"."""
        return f"more than the limit of {self.most:,} {self.what}"


MANIFEST_BYTES = Limit(16 * 2**20, "bytes in a manifest")
MANIFEST_VALUES = Limit(200_000, "values in a manifest")
CHECKSUM_BYTES = Limit(16 * 2**20, "bytes in a checksum file")
FILES = Limit(10_000, "files in a delivery")
TOTALS = Limit(10_000, "totals in a delivery")

COLUMNS = Limit(5_000, "columns")
HEADER_FIELDS = Limit(20_000, "fields in a header")
NAME = Limit(5_000, "characters in a column's name")
VALUE = Limit(10_000_000, "bytes in a value")
RECORD = Limit(20_000_000, "characters in a record")
MALFORMED_ROWS = Limit(1_000_000, "malformed rows in a file")
SKIPPED_ROWS = Limit(10_000, "lines that file.skip_rows matches")
UNUSUAL_ROWS = Limit(100_000, "subtotals, headers and lines like them in a file")
SEARCHED_LINE = Limit(10_000, "characters in a line that patterns search")
CONTINUED_LINES = Limit(10_000, "lines in a field of MT940 or a record of BAI2")
SHEET_ROWS = Limit(1_048_576, "rows in a sheet")
EMPTY_CELLS = Limit(20_000_000, "empty cells among a workbook's values")

JSON_DEPTH = Limit(100, "levels of JSON")
XML_DEPTH = Limit(100, "levels of XML")
JSON_VALUES = Limit(1_000_000, "values in a record")

MEMBERS = Limit(10_000, "members in a zip archive")
PACKINGS = Limit(4, "archives inside each other")
UNPACKED = Limit(200, "times its size when unpacked")
AS_TEXT = Limit(1_000, "times its size as a table of text")
ANY_RATIO_UP_TO = 100_000_000
"""The size in bytes up to which `UNPACKED` and `AS_TEXT` do not apply: small files do no harm."""
BYTES_FOR_A_TAG = 50
"""The extra bytes that each XML tag counts for in `UNPACKED`, since it becomes an object."""

YAML_DEPTH = Limit(100, "levels of YAML")
YAML_ALIASES = Limit(1_000_000, "values repeated by YAML aliases")
