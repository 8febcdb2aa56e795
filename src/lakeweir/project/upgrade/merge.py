"""A three-way merge of one file, by libgit2."""

import re
import tempfile
from collections.abc import Iterator

_YOURS, _THEIRS = "yours", "lakeweir"
_MARKER = re.compile(rf"^(<{{7}} {_YOURS}|>{{7}} {_THEIRS})$", re.MULTILINE)
_CONFLICT = re.compile(rf"^<{{7}} {_YOURS}$.*?(?:^>{{7}} {_THEIRS}\n|\Z)", re.MULTILINE | re.DOTALL)
_VARIABLE = re.compile(r"(?:# ?)?(\w+) *=")
_FENCE = "\x1f"


def merge(path: str, base: str, yours: str, theirs: str) -> str:
    """Merge two edits. Where both changed the same lines, keep both, between git's markers."""
    merged = _merge(base, yours, theirs)
    if has_conflict(merged) and path.endswith(".tfvars"):
        fenced = _merge(*("".join(_fenced(text)) for text in (base, yours, theirs)))
        if not has_conflict(fenced):
            return re.sub(f"(?m)^{_FENCE}.*\n", "", fenced)
    return merged


def has_conflict(text: str) -> bool:
    return bool(_MARKER.search(text))


def conflicts_in(text: str) -> list[tuple[int, str]]:
    """Return each conflict's first line and text. A marker that was left over counts as one."""
    found = list(_CONFLICT.finditer(text)) or list(_MARKER.finditer(text))
    return [(text.count("\n", 0, each.start()) + 1, each[0]) for each in found]


def _fenced(tfvars: str) -> Iterator[str]:
    """Yield the lines, with a separator line before and after each variable.

    Git takes changes to neighbouring lines for a conflict, such as a value and its comment.
    """
    name, depth = None, 0
    for line in re.findall(r".*\n", tfvars):
        if not name and (variable := _VARIABLE.match(line)):
            name, depth = variable[1], 0
            yield f"{_FENCE}before {name}\n"
        yield line
        depth += sum(map(line.count, "[{(")) - sum(map(line.count, "]})"))
        if name and depth <= 0:
            yield f"{_FENCE}after {name}\n"
            name = None


def _merge(base: str, yours: str, theirs: str) -> str:
    import pygit2
    from pygit2.enums import FileMode

    if "\0" in yours:  # libgit2 merges no binary file.
        return f"<<<<<<< {_YOURS}\n{yours}=======\n{theirs}>>>>>>> {_THEIRS}\n"
    with tempfile.TemporaryDirectory() as scratch:
        repository = pygit2.init_repository(scratch, bare=True)

        def entry(label: str, text: str) -> pygit2.IndexEntry:
            # pygit2 reads the result as UTF-8, so each byte travels as a character.
            content = text.encode("utf-8", "surrogateescape").decode("latin-1").encode()
            return pygit2.IndexEntry(label, repository.create_blob(content), FileMode.BLOB)

        sides = entry("base", base), entry(_YOURS, yours), entry(_THEIRS, theirs)
        merged = repository.merge_file_from_index(*sides, use_deprecated=False).contents
        repository.free()
    return merged.encode("latin-1").decode("utf-8", "surrogateescape")
