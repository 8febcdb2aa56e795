"""What must hold of each example, for the modules that build one."""

from lakeweir.cli.session import Session
from lakeweir.transform.catalog.assembly import assemble
from lakeweir.transform.catalog.faults import drift, gaps
from lakeweir.transform.check import inherit


def assert_described_and_applied_once(house):
    session = Session(house.root)
    project, known = session.loaded, inherit(session.loaded, session.lake)
    assert project.settings.catalog_complete
    assert [*known.catalog.problems, *drift(known), *gaps(known, project)] == []
    with session.reader() as warehouse:
        built = warehouse.tables()
    described = assemble(known, built)
    for shape in known.shapes.values():
        if shape.kind not in ("bronze", "ephemeral"):
            assert (shape.untraced, list(shape.columns)) == (None, list(built[shape.table]))
    working = ("batch.", "staging.", "business.")
    assert {t.name for t in described.tables} == {t for t in built if not t.startswith(working)}
    for table in described.tables:
        assert all((table.meaning, table.owner, table.domain)), table.name
        assert [c.name for c in table.columns if not (c.meaning and c.personal)] == [], table.name

    assert house.weir("catalog", "apply", "--json").json["statements"]
    assert house.weir("catalog", "apply", "--json").json["statements"] == []
