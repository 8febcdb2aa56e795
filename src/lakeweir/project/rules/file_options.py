"""An entity's `file`: how its files are read."""

import codecs
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from lakeweir.project.parsing.schema import AnyCase, Declared, OneOrMore, Pattern, TimeZone

DELIMITERS = (",", ";", "\t", "|")


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"{name!r} is not an encoding; try utf-8, cp1252 or utf-16") from None
    return codecs.lookup(name).name


def _delimiter(text: str) -> str:
    delimiter = "\t" if text.lower() in ("tab", r"\t") else text
    if delimiter not in DELIMITERS:
        raise ValueError(f'expected ",", ";", "|" or tab, found {text!r}')
    return delimiter


def _capturing(pattern: str) -> str:
    if re.compile(pattern).groups != 1:
        raise ValueError(f"{pattern!r} needs one group for the value, as in 'Account:\\W*(\\d+)'")
    return pattern


def _offset(text: str) -> str:
    if not re.fullmatch("[-+](0[0-9]|1[0-4]):[0-5][0-9]", text):
        raise ValueError(f'expected an offset from UTC such as "-08:00", found {text!r}')
    return text


def _abbreviation(text: str) -> str:
    if not re.fullmatch("[A-Za-z]{1,6}", text):
        raise ValueError(f"expected a zone's abbreviation such as PST, found {text!r}")
    return text.upper()


Abbreviation = Annotated[str, AfterValidator(_abbreviation)]
Offset = Annotated[str, AfterValidator(_offset)]


class FileOptions(Declared):
    encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8"
    delimiter: Annotated[str, AfterValidator(_delimiter)] | None = None
    sheet: OneOrMore[str] = ()
    records: OneOrMore[Annotated[str, Field(min_length=1)]] = ()
    """Where the arrays are in a file that is one JSON object, such as `data` or `result.items`."""
    leave_out: OneOrMore[str] = ()
    """Sheets, JSON arrays and members of a zip that look like records, and are not to be read."""
    decimal_mark: Literal[".", ","] = "."
    date_order: AnyCase[Literal["dmy", "mdy", "ymd"]] | None = None
    century: Annotated[int, Field(ge=1900, le=2000, multiple_of=100)] | None = None
    timezone: TimeZone | None = None
    zones: dict[Abbreviation, Offset] = Field(default_factory=dict)
    """What the abbreviations after a time mean."""
    nulls: OneOrMore[Annotated[str, AfterValidator(str.strip)]] = ()
    """Texts that mean empty."""
    skip_rows: OneOrMore[Pattern] = ()
    """Patterns for lines below the header that are not records."""
    header: OneOrMore[str] = ()
    """The names, for a file without a header."""
    above_header: dict[str, Annotated[Pattern, AfterValidator(_capturing)]] = Field(
        default_factory=dict
    )
    """Columns taken from the lines above the header: a name, and a pattern with one group."""

    @model_validator(mode="after")
    def _nothing_is_above_no_header(self) -> Self:
        if self.header and self.above_header:
            raise ValueError("`header` is for a file without one, so nothing is `above_header`")
        return self

    def leaves_out(self, name: str) -> bool:
        return name.strip().casefold() in (each.strip().casefold() for each in self.leave_out)

    @property
    def parsing(self) -> tuple[object, ...]:
        """The options that affect Bronze's text, for digests. Optional ones count only if set."""
        optional = {"records", "leave_out", "nulls", "skip_rows", "header", "above_header"}
        used = self.model_dump(include=optional, exclude_defaults=True)
        if len(self.records) == 1:
            used["records"] = self.records[0]  # As stored digests have it.
        return self.encoding, self.delimiter, self.sheet, self.decimal_mark, *used.items()
