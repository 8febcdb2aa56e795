"""Finding tables, columns and terms by the words in their names and meanings."""

from collections.abc import Sequence

from lakeweir.transform.catalog.described import Described, Table


def named(described: Described, name: str) -> Table | None:
    """By `schema.table`, or by a model's or an entity's name, which stands for its Silver table."""
    name = name.lower()
    by_name = {table.name.lower(): table for table in described.tables}
    namesakes = [table for full, table in by_name.items() if full.partition(".")[2] == name]
    only = namesakes[0] if len(namesakes) == 1 else None
    return by_name.get(name) or only or by_name.get(f"silver.{name}")


def search(described: Described, words: Sequence[str]) -> Described:
    """What holds every word. Each table keeps only its columns that do, or that a term links."""
    wanted = [word for each in words for word in each.casefold().split()]

    def holds(*texts: str | None) -> bool:
        text = " ".join(filter(None, texts)).casefold()
        return all(word in text for word in wanted)

    terms = [term for term in described.glossary if holds(term.name, term.meaning)]
    links = {link for term in terms if holds(term.name) for link in term.columns}
    tables = []
    for table in described.tables:
        # A table's name alone would otherwise find every one of its columns.
        columns = [
            column
            for column in table.columns
            if f"{table.name}.{column.name}" in links
            or holds(column.name, column.meaning, column.personal)
            or (holds(f"{table.name}.{column.name}") and not holds(table.name))
        ]
        if columns or holds(table.name, table.meaning, table.owner, table.domain, table.source):
            tables.append(table.changed(columns=tuple(columns)))
    return Described(tables=tuple(tables), glossary=tuple(terms))
