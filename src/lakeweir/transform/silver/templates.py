"""The templates in `sql/`, with what they need to spell names and values for one engine."""

from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from lakeweir.core.dialect import Dialect
from lakeweir.transform.silver import fragments


@cache
def templates_for(sql: Dialect) -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__, "sql"),
        trim_blocks=True,
        undefined=StrictUndefined,
        auto_reload=False,
    )
    templates.filters |= {"name": sql.name, "text": sql.text, "hang": fragments.hang}
    for of_columns in (fragments.names, fragments.content, fragments.joined):
        templates.filters[of_columns.__name__] = partial(of_columns, sql)
    for piece in (fragments.on, fragments.among, fragments.fault, fragments.count_by_last_bits):
        templates.globals[piece.__name__] = partial(piece, sql)
    templates.globals |= {
        "sql": sql,
        "SOURCE_ROW": fragments.SOURCE_ROW,
        "LINEAGE": fragments.LINEAGE,
        "no_fault": fragments.no_fault(sql),
    }
    return templates
