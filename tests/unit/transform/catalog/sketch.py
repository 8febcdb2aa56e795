"""A project whose models are plain SQL, so that its catalog can be worked out without dbt."""

from types import SimpleNamespace

from lakeweir.project.catalog import read_catalog
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from lakeweir.transform.catalog.assembly import assemble
from lakeweir.transform.catalog.faults import drift, gaps
from lakeweir.transform.catalog.inheritance import Inheritance
from lakeweir.transform.dbt.lineage import trace_models
from lakeweir.transform.graph import Node
from tests.lakehouse import Lakehouse

RULES = """\
source: crm
entities:
  person:
    key: id
    currency: {code: GBP}
    columns:
      id: text
      email: {type: text, from: E-Mail Address}
      town: text
      owed: money
"""
PEOPLE = """\
owner: Sales desk
domain: sales
entities:
  person:
    meaning: A customer.
    source: The CRM
    columns:
      id: {meaning: Their number., personal: pseudonym}
      email: {meaning: Their address., personal: direct}
      town: {meaning: Their town., personal: none}
      owed: {meaning: Their debt., personal: none}
"""


class Sketch(Lakehouse):
    def __init__(self, root):
        super().__init__(root, RULES)
        self.write("catalog/people.yml", PEOPLE)
        self._graph = {
            "person": _node("person", "silver.person", "", kind="entity", entity="person")
        }

    def model(self, name, sql, *, reads=("person",), kind="table", **fields):
        table = None if kind == "ephemeral" else f"gold.{name}"
        node = _node(name, table, sql, parents=reads, kind=kind, **fields)
        self._graph[name] = node
        self.write(f"dbt/{node.file}", sql)

    def ask_for_completeness(self):
        self.write("weir.yml", "name: test\ncatalog_complete: true")

    @property
    def project(self):
        return load_project(Layout(self.root))

    def known(self):
        project = self.project
        dbt = SimpleNamespace(project=project.layout.dbt, dialect="duckdb", render=lambda n: n.code)
        lineage = trace_models(project, dbt, self._graph)
        return Inheritance(
            project.entities, lineage, read_catalog(project.layout, project.entities)
        )

    def problems(self):
        known = self.known()
        return list(map(str, sorted([*drift(known), *gaps(known, self.project)])))

    def table(self, name, *unforeseen):
        known = self.known()
        built = {t: dict.fromkeys(known.columns(shape)) for t, shape in known.shapes.items()}
        built[name] |= dict.fromkeys(unforeseen)
        return next(table for table in assemble(known, built).tables if table.name == name)

    def said(self, name, *unforeseen):
        return {c.name: (c.meaning, c.personal) for c in self.table(name, *unforeseen).columns}


def _node(name, table, code, **fields):
    plain = {"kind": "table", "parents": (), "sources": ()}
    plain |= {"file": f"models/{name}.sql", "fingerprint": ""}
    return Node(id=name, name=name, selector=name, table=table, code=code, **plain | fields)
