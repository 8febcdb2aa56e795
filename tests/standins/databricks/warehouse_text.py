"""Just enough reading of a statement to tell its kind and its parts."""

import re
from functools import lru_cache

from tests.standins.engine import StatementError

_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|--[^\n]*|/\*.*?\*/""", re.DOTALL
)
NAME = r"(?:`[^`]+`|\w+)\.(?:`[^`]+`|\w+)"


def masked(sql):
    """Without comments, and with literals in hexadecimal, so that no pattern can match in one."""

    def mask(token):
        text = token[0]
        return text if text[0] == "`" else f"'{text.encode().hex()}'" if text[0] in "'\"" else " "

    return _TOKEN.sub(mask, sql).strip()


def unmasked(sql):
    return re.sub(r"`[^`]*`|'(\w+)'", lambda m: bytes.fromhex(m[1]).decode() if m[1] else m[0], sql)


def texts(sql):
    """The plain literals in masked SQL."""
    return [unmasked(literal)[1:-1] for literal in re.findall(r"'\w+'", sql)]


@lru_cache(maxsize=16)
def _flattened(sql):
    depth, flat = 0, []
    for piece in re.split(r"(`[^`]*`|[()])", sql):
        depth -= piece == ")"
        flat.append("~" * len(piece) if depth else piece)
        depth += piece == "("
    return "".join(flat)


def match(pattern, sql):
    """A space in the pattern is any space. Nothing inside brackets can end a part."""
    found = re.fullmatch(pattern.replace(" ", r"\s+"), _flattened(sql), re.IGNORECASE | re.DOTALL)
    spans = found and (found.span(n + 1) for n in range(found.re.groups))
    return found and [sql[start:end].strip() if start >= 0 else None for start, end in spans]


def split(separator, sql):
    parts = []
    while found := match(rf"(.*?){separator}(.*)", sql):
        parts.append(found[0])
        sql = found[1]
    return [*parts, sql.strip()]


def bare(name):
    return name.replace("`", "").strip().lower()


def quoted(table):
    return ".".join(f"`{part}`" for part in table.split("."))


def refuse(condition, message):
    raise StatementError(f"[{condition}] {message}")
