"""Take erased values out of the lake's records: from free text, and from the keys of breaks."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

from lakeweir.core import chain
from lakeweir.core.ports import Store
from lakeweir.core.records import drafted
from lakeweir.erasure.cells import GONE, Found
from lakeweir.erasure.scope import Scope
from lakeweir.reconcile.matching import BreakDecision

_FREE_TEXT = {
    *("detail", "masked_detail", "text", "reason", "failure", "error", "note", "remedy"),
    *("doubts", "titles", "confirmed", "account", "refusal", "subject", "headers"),
}
_UNSEALED = (
    *("runs", "attempts", "open", "pulls", "poison", "teardowns"),
    *("state/standing.json", "state/holds.json", "state/receipt.json", "state/launches.json"),
)
_SHORTEST, _SHORTEST_NUMBER = 4, 6
"""Anything shorter would match much that is not the person's, such as a row's number."""


def pattern_of(words: Iterable[str]) -> str | None:
    """Return a regular expression for any of the words that are long enough to tell a person."""
    telling = (w for w in words if len(w) >= (_SHORTEST_NUMBER if w.isdigit() else _SHORTEST))
    # A message quotes at most a hundred characters of a value.
    forms = {form for word in telling for form in (word, word[:100])}
    return "|".join(map(re.escape, sorted(forms, key=lambda form: (-len(form), form)))) or None


class Mentions:
    def __init__(self, scope: Scope, found: Found) -> None:
        self._scope, self._found = scope, found
        pattern = pattern_of(found.words)
        self._words = re.compile(rf"(?i)(?<![^\W_])(?:{pattern})(?![^\W_])") if pattern else None

    def scrub(self, node: Any, is_free: bool = False) -> Any:
        """Return a parsed JSON document without the erased values."""
        if isinstance(node, dict):
            if self._checks.get(str(node.get("check") or node.get("check_name"))):
                node = self._with_new_keys(node)
            return {key: self.scrub(value, key in _FREE_TEXT) for key, value in node.items()}
        if isinstance(node, list):
            return [self.scrub(each, is_free) for each in node]
        if is_free and isinstance(node, str) and self._words:
            return self._words.sub(GONE, node)
        return node

    def in_records(self, lake: Store) -> dict[str, bytes]:
        """Return the new text of each record that mentions an erased value, by its path."""
        tops = dict.fromkeys(place.partition("/")[0] for place in _UNSEALED)
        entries = (e for top in tops for e in lake.list(top) if e.path.startswith(_UNSEALED))
        unsealed = ((entry, chain.read_document(lake, entry.path)) for entry in entries)
        records = (*unsealed, *chain.stored_records(lake)) if self._words or self._checks else ()
        found = {entry.path: self._scrubbed(entry.path, text) for entry, text in records}
        return {path: text for path, text in found.items() if text}

    def scrub_records(self, lake: Store, but: Collection[str]) -> None:
        new = {path: text for path, text in self.in_records(lake).items() if path not in but}
        for path in [path for path in new if path.startswith(_UNSEALED)]:
            with drafted(lake, path, new.pop(path)) as draft:
                draft.replace()
        chain.rewrite(lake, new)

    def _scrubbed(self, path: str, document: bytes | None) -> bytes | None:
        if not (document and path.endswith(".json")):
            return None
        old = json.loads(document)
        if (new := self.scrub(old)) == old:
            return None
        if path.startswith(BreakDecision.folder):  # An early one's id derives from its keys.
            new["id"] = BreakDecision.model_validate(old).id
        return json.dumps(new, indent=2, ensure_ascii=False).encode() + b"\n"

    def _with_new_keys(self, node: dict[str, Any]) -> dict[str, Any]:
        *parts, per = self._checks[node.get("check") or node["check_name"]]

        def renamed(key: str) -> str:
            if len(parts) == 1:
                return parts[0].get(key, key)
            texts = key.split("/")
            if len(texts) != len(parts):
                return key
            values = (text.replace("%2F", "/").replace("%25", "%") for text in texts)
            return "/".join(p.get(v, t) for p, v, t in zip(parts, values, texts, strict=True))

        new = {name: renamed(node[name]) for name in ("key", "item_key") if node.get(name)}
        keys = {"keys": list(map(renamed, node["keys"]))} if "keys" in node else {}
        party = node.get("counterparty")
        return node | new | keys | ({"counterparty": per[party]} if party in per else {})

    @cached_property
    def _checks(self) -> Mapping[str, Collection[dict[str, str]]]:
        """For each name of a check, the new values of its key's parts, and then of its `per`."""
        checks: dict[str, list[dict[str, str]]] = {}
        for name, check in self._scope.project.business_checks.items():
            parts = [
                {
                    old: new
                    for spot in spots
                    for old, new in self._found.tokens.get(spot, {}).items()
                }
                for spots in self._scope.check_parts(check)
            ]
            checks |= dict.fromkeys((name, *check.renamed_from) if any(parts) else (), parts)
        return checks
