"""`powerbi.yml`: which summaries make a Power BI project, and the figures that are not sums."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from lakeweir.project.parsing.schema import Declared, OneOrMore
from lakeweir.project.rules.entities import Name

MOST_HEADLINES = 6


def _link(text: str) -> str:
    if not all(split_link(text)):
        raise ValueError(f"expected model.column, found {text!r}")
    return text


def _two(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(names) != 2:
        raise ValueError("expected two measures: what is divided, and what it is divided by")
    return names


def _caption(text: str) -> str:
    if text != text.strip() or not text.isprintable() or not 0 < len(text) <= 100:
        raise ValueError("a name is one line of at most 100 characters, with no space at its ends")
    return text


def split_link(link: str) -> tuple[str, str]:
    model, _, column = link.partition(".")
    return model, column


Link = Annotated[str, AfterValidator(_link)]
Quotient = Annotated[tuple[str, ...], AfterValidator(_two)]


class Figure(Declared):
    """A measure. It has exactly one of these keys."""

    sum: OneOrMore[Link] = ()
    """Columns of summaries that add up over days, each as `model.column`."""
    balance: Link | None = None
    """A column of a summary that is taken at the last day, and never added over days."""
    distinct: Link | None = None
    """A column of a fact whose different values are counted, for the days that have detail."""
    ratio: Quotient | None = None
    """One measure over another, as a percentage."""
    average: Quotient | None = None
    """One measure over another, as a number."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(bool(value) for _, value in self) != 1:
            raise ValueError(f"give exactly one of: {', '.join(type(self).model_fields)}")
        return self

    @property
    def columns(self) -> list[tuple[str, str]]:
        return [split_link(link) for link in (*self.sum, self.balance, self.distinct) if link]

    @property
    def operands(self) -> tuple[str, ...]:
        return self.ratio or self.average or ()


class Dimension(Declared):
    show: Annotated[OneOrMore[str], Field(min_length=1)]
    """The columns to load. Slicers and charts use the first."""
    key: str | None = None
    """The column that summaries and facts name it by, if that is not its grain."""
    latest: str | None = None
    """For a dimension with history: the column that is greatest in each key's newest row."""


class Report(Declared):
    summaries: Annotated[OneOrMore[str], Field(min_length=1)]
    """Gold models with `meta.sums`. The facts that they sum are the detail."""
    dimensions: dict[str, Dimension] = Field(default_factory=dict)
    """Gold models to filter and group by."""
    measures: dict[Annotated[str, AfterValidator(_caption)], Figure] = Field(default_factory=dict)
    """Measures beside those that each summary's `meta.sums` gives."""
    headlines: Annotated[OneOrMore[str], Field(max_length=MOST_HEADLINES)] = ()
    """The measures of the Overview and Trend pages, the most important first."""
    detail_days: int = Field(7, ge=1, le=366)
    """How many days of the facts are loaded."""
    personal: OneOrMore[Link] = ()
    """Columns to load although they hold personal data, each as `model.column`."""


class PowerBIFile(Declared):
    reports: dict[Name, Report] = Field(default_factory=dict)
    """Each becomes a Power BI project."""
