"""Gold of a chain of cafés, made by hand, so that projects are generated without dbt."""

import json
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import dedent

from lakeweir.outputs.powerbi.gold import GoldTable
from lakeweir.outputs.powerbi.own_tables import Connection
from lakeweir.outputs.powerbi.projects import Generated, generate
from lakeweir.project.layout import Layout
from lakeweir.project.meta import Model
from lakeweir.project.powerbi.load import load_declaration
from lakeweir.project.rules.entities import Currency
from lakeweir.transform.catalog.described import Column, Table, Term
from tests.unit.outputs.powerbi.validation.model import SemanticModel
from tests.unit.outputs.powerbi.validation.project import validate

MONEY = "decimal(18,2)"
IN_ITS_COLUMN = Currency(column="currency")
GLOSSARY = (Term(name="VAT", meaning="Tax on sales."),)
DECLARATION = """\
reports:
  cafe:
    summaries: [daily_orders, daily_tills]
    dimensions:
      dim_branch: {key: branch, latest: valid_from, show: town}
    measures:
      Till cash: {balance: daily_tills.cash}
      Tax share: {ratio: [VAT, Revenue]}
      Average order: {average: [Revenue, Orders]}
      Tables served: {distinct: fct_order.seat}
    headlines: [Revenue, Tax share, Till cash]
"""


def table(name, columns, *, currency=IN_ITS_COLUMN, meaning=None, personal=(), foreign=(), **meta):
    described = tuple(
        Column(name=n, type=kind, meaning=meaning, personal="direct" if n in personal else "none")
        for n, kind in columns.items()
    )
    model = Model(name=name, table=f"gold.{name}", **meta)
    described = Table(name=model.table, meaning=meaning, columns=described)
    return GoldTable(model, described, currency, foreign)


def gold(revenue="amount", revenue_type=MONEY, paid_day="paid_on", **of_orders):
    days = {"day": "date", "branch": "varchar", "currency": "varchar"}
    tables = (
        table(
            "fct_order",
            {"id": "bigint", "paid_on": "date", **days, "at": "timestamp", "seat": "varchar"}
            | {"status": "varchar", "email": "varchar", "tags": "varchar[]"}
            | {"amount": MONEY, "vat": MONEY},
            personal=["email"],
            grain=["id"],
            days={"column": "day"},
            mirrors={"table": "order", "key": "id", "amounts": ["amount", "vat"]},
        ),
        table(
            "fct_till",
            days | {"cash": MONEY},
            grain=["day", "branch"],
            mirrors={"table": "till", "key": ["day", "branch"], "amounts": "cash"},
        ),
        table(
            "daily_orders",
            days | {"orders": "hugeint", "guests": "bigint", "revenue": revenue_type, "vat": MONEY},
            grain=list(days),
            sums=[
                {"table": "fct_order", "by": ["day", "branch"], "rows": "orders"},
                {
                    "table": "fct_order",
                    "where": "status = 'paid' and email is not null",
                    "by": {"day": paid_day, "branch": "branch"},
                    "amounts": {"revenue": revenue, "vat": "vat"},
                },
            ],
            **of_orders,
        ),
        table(
            "daily_tills",
            days | {"cash": MONEY},
            grain=list(days),
            sums=[{"table": "fct_till", "by": ["day", "branch"], "amounts": "cash"}],
        ),
        table(
            "dim_branch",
            {"key": "varchar", "branch": "varchar", "town": "varchar", "valid_from": "timestamp"},
            currency=None,
            grain=["key"],
        ),
    )
    return {each.model.name: each for each in tables}


@dataclass(frozen=True)
class Project:
    """Read back from its text."""

    files: dict[str, bytes]
    notes: tuple[str, ...] = ()

    @classmethod
    def read(cls, folder, name):
        files = (file for file in folder.rglob("*") if file.is_file())
        paths = (file.relative_to(folder).as_posix() for file in files)
        return cls({p: (folder / p).read_bytes() for p in paths if p.startswith(f"{name}.")})

    @cached_property
    def model(self):
        (folder,) = {path.partition("/")[0] for path in self.files if path.endswith(".tmdl")}
        return SemanticModel.read(folder, {p: c.decode() for p, c in self.files.items()}, [])

    @property
    def measures(self):
        return {each.name: " ".join(each.expression.split()) for each in self.model.measures}

    @property
    def relationships(self):
        return [each.properties for each in self.model.root.all("relationship")]

    def columns(self, name):
        return {each.name: each for each in self.model.tables[name].all("column")}

    def query(self, name):
        return self.model.tables[name].all("partition")[0].all("source")[0].expression

    def documents(self, end):
        return {path: json.loads(each) for path, each in self.files.items() if path.endswith(end)}


def generated(declaration=DECLARATION, tables=None, connection=None) -> list[Generated]:
    tables = tables or gold()
    with tempfile.TemporaryDirectory() as root:
        layout = Layout(Path(root))
        layout.powerbi.write_text(dedent(declaration), "utf-8")
        declared = load_declaration(layout, (each.model for each in tables.values()))
    projects = generate("cafe_chain", declared, tables, GLOSSARY, connection or Connection())
    for each in projects:
        require_valid(each.name, each.files, {t.name: t.columns for t in tables.values()})
    return projects


def written(lakehouse, folder, name):
    """What `weir powerbi` wrote, validated against the warehouse's own columns."""
    columns = lakehouse.rows(
        "select table_name, list(column_name) from duckdb_columns() "
        "where schema_name = 'gold' group by all"
    )
    read = Project.read(folder, name)
    require_valid(name, read.files, dict(columns))
    return read


def require_valid(name, files, columns):
    problems = validate(name, files, columns)
    assert not problems, "\n".join(map(str, problems))


def project(*arguments, **options):
    (only,) = generated(*arguments, **options)
    return Project(only.files, only.notes)


def changed(old, new):
    assert old in DECLARATION
    return DECLARATION.replace(old, new)


AWKWARD = "a'b\"c]d[e #(lf) ``` {{ 7*7 }} << 7*7 >> <% x %> \\ // =1+1 <b>é:.\n\ttable x\u2028y"


def awkward_project():
    """With one text as the name of a column, a measure and a table, a value and a description."""
    quoted, name = AWKWARD.replace('"', '""'), "o'clock =:x"
    columns = {"day": "date", AWKWARD: MONEY, f"{AWKWARD}2": "varchar", "currency": "varchar"}
    literal = AWKWARD.replace("'", "''")
    where = f"\"{quoted}2\" <> '{literal}'"
    sums = {"table": "calendar", "by": "day", "where": where, "amounts": {AWKWARD: f'"{quoted}"'}}
    mirrors = {"table": "x", "key": "day", "amounts": AWKWARD}
    tables = {
        "calendar": table("calendar", columns, meaning=AWKWARD, grain=["day"], mirrors=mirrors),
        name: table(name, columns, meaning=AWKWARD, grain=["day"], sums=[sums]),
    }
    measure = AWKWARD.partition("\n")[0]
    measures = {measure: {"sum": f"{name}.{AWKWARD}"}, "Same": {"ratio": [measure, measure]}}
    report = {"summaries": [name], "measures": measures}
    return project(json.dumps({"reports": {"odd": report}}), tables)
