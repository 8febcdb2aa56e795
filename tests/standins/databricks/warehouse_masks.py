"""Unity Catalog's column masks, and the functions that tell them who reads."""

import re

from tests.standins.databricks.warehouse_text import NAME, bare, masked, match, refuse, texts

_CREATE = "create function if not exists"
_ALTER = rf"alter table ({NAME}) alter column (`(?:[^`]|``)+`|\w+)"


class Masks:
    def __init__(self, existing):
        self.reader, self.groups = "the-job", set()
        self._existing, self._functions = existing, {}

    def handlers(self):
        return {
            rf"{_CREATE} ({NAME})\((~*)\) returns (.*?) return (.*)": self._define,
            rf"{_ALTER} (?:set mask ({NAME})|drop mask)": self._set,
        }

    def as_reader(self, sql):
        sql = sql.replace("session_user()", masked(f"'{self.reader}'"))
        member = r"is_account_group_member\(('\w+')\)"
        return re.sub(member, lambda found: str(texts(found[1])[0] in self.groups), sql)

    def select(self, name):
        """The query that the service puts in a masked table's place. Only tests ask for it."""
        table = self._existing(name)
        columns = (
            re.sub(r"\bvalue\b", f"`{column}`", self._functions[table.masks[column]][1])
            if column in table.masks
            else f"`{column}`"
            for column in table.columns
        )
        return f"select {', '.join(f'{c} as c{n}' for n, c in enumerate(columns))} from {name}"

    def kept(self, earlier, columns):
        """What a replaced table keeps. A mask of another type is refused, as it could round."""
        kept = {column: mask for column, mask in earlier.masks.items() if column in columns}
        for column, mask in kept.items():
            self._require_type(mask, columns[column])
        return kept

    def _define(self, name, parameter, returns, body):
        if match("value (.*)", parameter) != [returns]:
            refuse("DATATYPE_MISMATCH", name)
        self._functions.setdefault(bare(name), (returns, body))

    def _set(self, name, column, function):
        table = self._existing(name)
        if table.kind == "VIEW":
            refuse("EXPECT_TABLE_NOT_VIEW", name)
        kinds = {bare(each): kind for each, kind in table.columns.items()}
        kind = kinds.get(bare(column)) or refuse("UNRESOLVED_COLUMN", column)
        if function:
            self._require_type(bare(function), kind)
            table.masks[bare(column)] = bare(function)
        else:
            table.masks.pop(bare(column), None)

    def _require_type(self, function, kind):
        returns, _ = self._functions.get(function) or refuse("ROUTINE_NOT_FOUND", function)
        if returns != kind.lower():
            refuse("DATATYPE_MISMATCH", function)
