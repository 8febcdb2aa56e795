from .generate import refresh_generated as refresh_generated
from .lineage import (
    LINEAGE as LINEAGE,
    lineage_version as lineage_version,
    stored_lineage as stored_lineage,
    trace_models as trace_models,
    with_additions as with_additions,
)
from .meta import declared_models as declared_models
from .runner import Dbt as Dbt
from .windows import has_window as has_window
