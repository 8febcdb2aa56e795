"""Parse, write and navigate JSON whose numbers keep their digits and never become floats."""

import json
from contextlib import suppress

from lakeweir.core import limits
from lakeweir.ingest.json_depth import is_too_deep


class Number(str):
    """A JSON number, as it was written."""


class TooDeepError(ValueError):
    """The JSON is nested too deeply. The message continues a sentence about the reply."""


def parse(content: bytes) -> object:
    text = content.decode(json.detect_encoding(content), "surrogatepass")
    if is_too_deep(text):
        raise TooDeepError(f"has {limits.JSON_DEPTH}")
    return json.loads(text, parse_int=Number, parse_float=Number, parse_constant=Number)


def dump(value: object) -> str:
    match value:
        case Number():
            return value
        case dict():
            return "{" + ",".join(f"{json.dumps(k)}:{dump(v)}" for k, v in value.items()) + "}"
        case list():
            return "[" + ",".join(map(dump, value)) + "]"
    return json.dumps(value)


def at(value: object, path: str) -> object:
    """Return the value at a path such as `meta.next`. A key may hold dots: `@odata.nextLink`."""
    members = _members(value)
    if path in members:
        return members[path]
    for key in members:
        if path.startswith(f"{key}."):
            with suppress(KeyError):  # Another key may start the same way.
                return at(members[key], path.removeprefix(f"{key}."))
    raise KeyError(path)


def put(holder: object, path: str, value: object) -> None:
    """Set the value at a path such as `filters.0.from`. Missing objects are made, but not lists."""
    members = _members(holder)
    step, _, rest = (path, "", "") if path in members else path.partition(".")
    if isinstance(holder, dict) and rest:
        put(holder.setdefault(step, {}), rest, value)
    elif rest:
        put(members[step], rest, value)
    elif isinstance(holder, dict):
        holder[step] = value
    elif isinstance(holder, list) and step in members:
        holder[int(step)] = value
    else:
        raise KeyError(path)


def _members(value: object) -> dict[str, object]:
    if isinstance(value, list):
        return {str(index): item for index, item in enumerate(value)}
    return value if isinstance(value, dict) else {}


def at_or_none(value: object, path: str | None) -> object:
    try:
        return None if path is None else at(value, path)
    except KeyError:
        return None
