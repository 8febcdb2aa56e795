"""Redacts details that may quote a row's data, before a problem goes into an alert or a log."""

from lakeweir.core.causes import Cause
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.reconcile.results import Rung

LEFT_OUT = "The details may quote a row, so they are left out."


def is_safe(code: str | None) -> bool:
    """Whether the details of this cause never quote a row."""
    cause = Cause.lookup(code)
    return cause is not None and cause.is_safe


def without_values(problem: OpenProblem) -> OpenProblem:
    result = problem.result
    problem = problem.changed(subject=problem.masked_subject)
    # A business check may give a cause of its own the name of one of ours.
    is_business = result is not None and result.rung == Rung.BUSINESS
    if problem.kind == "hosting" or (is_safe(problem.cause) and not is_business):
        return problem
    return problem.changed(detail=f"{problem.masked_detail or ''} {LEFT_OUT}".lstrip())
