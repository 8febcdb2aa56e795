"""Check JSON text against the limits on depth and number of values, without parsing it.

Where a parser runs out of stack depends on Python's version, and a verdict must not.
"""

import re
from itertools import accumulate

from lakeweir.core import limits
from lakeweir.core.limits import Limit

_NO_STRUCTURE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{},]++', re.DOTALL)
_STEPS = {"[": 1, "{": 1, ",": 0, "]": -1, "}": -1}


def limit_passed(text: str, values: Limit = limits.JSON_VALUES) -> Limit | None:
    """Return the limit that the text exceeds, if any. The text need not be whole or valid."""
    if is_too_deep(text):
        return limits.JSON_DEPTH
    if len(text) <= values.most:
        return None
    # Each value but the outermost follows a comma or an opening bracket.
    marks = _NO_STRUCTURE.sub("", text)
    return values if sum(map(marks.count, ",[{")) > values.most else None


def is_too_deep(text: str) -> bool:
    deepest = limits.JSON_DEPTH.most
    if text.count("[") + text.count("{") <= deepest:
        return False
    steps = map(_STEPS.__getitem__, _NO_STRUCTURE.sub("", text))
    return deepest + 1 in accumulate(steps)
