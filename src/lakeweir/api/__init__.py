"""The Python API, for schedulers and notebooks. `__all__` is public, and stable across releases."""

import logging

from lakeweir.api.lakehouse import Lakehouse
from lakeweir.api.results import Check, Delivery, Problem, ProblemsError, Run, Status
from lakeweir.app.session import FailOn
from lakeweir.core.errors import DataError, ServiceError, UsageError, WeirError

__all__ = [
    "Check",
    "DataError",
    "Delivery",
    "FailOn",
    "Lakehouse",
    "Problem",
    "ProblemsError",
    "Run",
    "ServiceError",
    "Status",
    "UsageError",
    "WeirError",
]

# Or Python would print our warnings for a program that has set no logging up.
logging.getLogger("lakeweir").addHandler(logging.NullHandler())
