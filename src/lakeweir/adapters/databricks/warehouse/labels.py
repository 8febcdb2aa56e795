"""Unity Catalog's comments and tags."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lakeweir.adapters.databricks.warehouse.quoting import render
from lakeweir.core.ports import Label, Labelled, Relabel, Row


def labels_of(rows: Iterable[Row]) -> dict[str, Labelled]:
    """Return each table's comments and tags, from the rows of `labels.sql`."""
    by_table = defaultdict(list)
    for row in rows:
        by_table[f"{row['table_schema']}.{row['table_name']}"].append(row)
    return {table: _labelled(own) for table, own in by_table.items()}


def _labelled(rows: list[Row]) -> Labelled:
    tags: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        if row["part"] == "tag":  # The tags' views may spell a column in another case.
            tags[(row["column_name"] or "").lower()][row["kind"]] = row["text"]
    return Labelled(
        is_view=any((row["part"], row["kind"]) == ("table", "VIEW") for row in rows),
        types={row["column_name"]: row["kind"].lower() for row in rows if row["part"] == "column"},
        labels={
            row["column_name"]: Label(row["text"], tags[(row["column_name"] or "").lower()])
            for row in rows
            if row["part"] != "tag"
        },
    )


def relabelling(change: Relabel) -> Iterator[str]:
    """Yield a change's statements. Tags go first, since a policy may hide personal data by them."""
    for column, tags in (*change.tags.items(), *change.untagged.items()):
        yield render("tags", table=change.table, is_view=change.is_view, column=column, tags=tags)
    together = {c: text for c, text in change.comments.items() if c and not change.is_view}
    for column, comment in change.comments.items():
        if column not in together:
            yield render("comment", table=change.table, column=column, comment=comment)
    if together:
        yield render("column_comments", table=change.table, comments=together)
