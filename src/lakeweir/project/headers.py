"""How a sender's headers become Bronze columns, and how those bind to declared ones."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache


@lru_cache(maxsize=4096)
def normalise(header: str) -> str:
    """`Customer ID` becomes `customer_id`. Letters, marks and digits of any script are kept."""
    folded = unicodedata.normalize("NFKC", header).casefold()
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded)
    return "_".join(spaced.split())


def bronze_names(headers: Iterable[str]) -> tuple[str, ...]:
    """One distinct name for each header: a repeat is `amount#2`, a blank fifth header `#5`."""
    seen: Counter[str] = Counter()
    names = []
    for position, header in enumerate(headers, start=1):
        name = normalise(header) or f"#{position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return tuple(names)


def binding(header: str) -> str:
    """What is compared when binding: `StockCode`, `Stock code` and `stock_code` are one."""
    return normalise(header).replace("_", "")


def binding_of_bronze(name: str) -> str:
    """The same for a Bronze column. A repeat binds as its first does, so both are noticed."""
    return name.partition("#")[0].replace("_", "")
