"""Unity Catalog's comments and tags, by the rules that its documentation gives."""

import re
from collections import defaultdict

from tests.standins.databricks.warehouse_text import NAME, bare, match, refuse, split, unmasked

_COLUMN, _TEXT = r"(?:`(?:[^`]|``)+`|\w+)", r"'\w+'"
_MOST_TAGS, _LONGEST = 50, 256


class Labels:
    """By column, in lower case. The relation's own are under None."""

    def __init__(self):
        self.comments, self.tags = {}, defaultdict(dict)

    def rows(self):
        return [(column, *tag) for column, tags in self.tags.items() for tag in tags.items()]


def label_handlers(existing):
    def comment(name, column, text):
        relation = existing(name)
        relation.labels.comments[_column(relation, column)] = _text(text)

    def comment_columns(name, clauses):
        if existing(name).kind == "VIEW":
            refuse("EXPECT_TABLE_NOT_VIEW", name)
        for clause in split(",", re.sub("`[^`]*`", lambda m: m[0].replace(",", "\0"), clauses)):
            parts = match(rf"({_COLUMN}) comment ({_TEXT})", clause.replace("\0", ","))
            comment(name, *(parts or refuse("PARSE_SYNTAX_ERROR", unmasked(clause))))

    def tag(kind, name, column, is_unset, listed):
        relation, is_view = existing(name), kind.lower() == "view"
        # A view's columns are tagged with `alter table`.
        if is_view != (relation.kind == "VIEW" and not column):
            refuse("WRONG_COMMAND_FOR_OBJECT_TYPE", name)
        tags = relation.labels.tags[_column(relation, column)]
        for item in split(",", listed):
            key, *value = map(_text, split("=", item))
            if bool(value) == bool(is_unset):
                refuse("PARSE_SYNTAX_ERROR", unmasked(item))
            if is_unset:
                tags.pop(key, None)
            elif re.search("[.,=/:-]", key) or not all(map(_fits, (key, *value))):
                refuse("INVALID_PARAMETER_VALUE", f"tag {key}")
            elif len(tags.keys() | {key}) > _MOST_TAGS:
                refuse("QUOTA_EXCEEDED", f"tag {key}")
            else:
                (tags[key],) = value

    return {
        rf"comment on table ({NAME})() is ({_TEXT}|null)": comment,
        rf"comment on column ({NAME})\.({_COLUMN}) is ({_TEXT}|null)": comment,
        rf"alter (table|view) ({NAME})(?: alter column ({_COLUMN}))? (un)?set tags \((~*)\)": tag,
        rf"alter table ({NAME}) alter column (.*)": comment_columns,
    }


def _fits(text):
    return text == text.strip() and len(text) <= _LONGEST


def _column(relation, column):
    if column and bare(column) not in map(bare, relation.columns):
        refuse("UNRESOLVED_COLUMN", column)
    return bare(column) if column else None


def _text(literal):
    """As Spark reads the escapes that Lakeweir writes."""
    if literal.lower() == "null":
        return None
    escape = r"(?s)\\(?:u([0-9a-f]{4})|(.))"
    return re.sub(escape, lambda m: m[2] or chr(int(m[1], 16)), unmasked(literal)[1:-1])
