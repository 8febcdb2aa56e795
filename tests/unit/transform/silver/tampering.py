from contextlib import contextmanager
from unittest.mock import patch

from lakeweir.transform.silver.compiler import EntitySql


@contextmanager
def staging_of(entity, query):
    """Bronze is fixed on every run, so damage is put where Silver reads it: `query` of `rows`."""
    sound = EntitySql.staging

    def damaged(compiled, headers):
        rows = sound(compiled, headers)
        return f"with rows as ({rows}) {query}" if compiled.name == entity else rows

    with patch.object(EntitySql, "staging", damaged):
        yield
