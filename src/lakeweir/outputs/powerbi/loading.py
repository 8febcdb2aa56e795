"""Which columns of one Gold table are loaded, under which names, and the query that loads them."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from lakeweir.outputs.powerbi.gold import GoldTable
from lakeweir.outputs.powerbi.model import Column, Kind, Table, places_of
from lakeweir.outputs.powerbi.quoting import m_text, render
from lakeweir.project.powerbi import label, unique


@dataclass(frozen=True)
class Naming:
    terms: Collection[str]
    measures: Collection[str]
    personal: Collection[str]
    """The personal columns that the report is allowed to load, each as `model.column`."""


@dataclass
class Loading:
    """Builds one Gold table's Power Query, adding columns as measures and pages ask for them."""

    gold: GoldTable
    name: str
    naming: Naming
    columns: dict[str, Column] = field(default_factory=dict)
    """The loaded columns, by their names before the query renames them."""
    reads: list[str] = field(default_factory=list)
    """Columns that the query needs, whether or not it loads them."""
    days: list[str] = field(default_factory=list)
    """A fact's date columns, main one first. A row loads if any is within the days of detail."""

    def is_withheld(self, name: str) -> bool:
        is_personal = self.gold.columns[name].personal not in (None, "none")
        return is_personal and f"{self.gold.model.name}.{name}" not in self.naming.personal

    def can_load(self, name: str) -> bool:
        return name in self.gold.kinds and not self.is_withheld(name)

    def load(self, name: str, *, is_hidden: bool = False, word: str = "") -> Column:
        if name not in self.columns:
            described = self.gold.columns[name]
            caption = f"{label(name, self.naming.terms)} {word}".rstrip()
            self.columns[name] = Column(
                self.name,
                self._free(caption, own=name),
                self.gold.kinds[name],
                source=name,
                caption=caption,
                description=described.meaning,
                places=places_of(described.type),
            )
        if is_hidden:
            self.columns[name] = replace(self.columns[name], is_hidden=True)
        return self.columns[name]

    def add(self, caption: str, kind: Kind, formula: str, places: int = 0) -> Column:
        """Add a computed column, or return the one that has this formula already."""
        for column in self.columns.values():
            if (column.formula, column.kind) == (formula, kind):
                return column
        name = self._free(caption)
        self.columns[name] = Column(
            self.name, name, kind, formula=formula, places=places, is_hidden=True
        )
        return self.columns[name]

    def currency(self) -> Column | None:
        if (currency := self.gold.currency) is None:
            return None
        if currency.column:
            return self.load(currency.column, is_hidden=True)
        return self.add("Currency", Kind.TEXT, m_text(currency.code or ""))

    def table(self, key: str | None = None, latest: str | None = None) -> Table:
        """Return the finished table. Given a `key`, it is a dimension with one row per key."""
        columns = self.columns
        plain = [name for name, column in columns.items() if column.source]
        reads = list(dict.fromkeys([*plain, *self.reads, *filter(None, [latest])]))
        query = render(
            "gold.m",
            table=self.gold.name,
            reads=reads,
            days=self.days,
            key=key,
            latest=latest,
            columns=columns,
            unloaded=[name for name in reads if name not in columns],
            times=[name for name, column in columns.items() if column.kind is Kind.TIME],
            renamed=[name for name in plain if columns[name].name != name],
        )
        meaning = [self.gold.described.meaning, latest and "Only each key's latest row is loaded."]
        return Table(self.name, query, tuple(columns.values()), "\n".join(filter(None, meaning)))

    def _free(self, caption: str, own: str | None = None) -> str:
        """Return a column name that clashes with no other column, and no measure."""
        loaded = (column.name for column in self.columns.values())
        others = (name for name in self.gold.columns if name != own)
        return unique(caption, (*loaded, *others, *self.naming.measures), "value")
