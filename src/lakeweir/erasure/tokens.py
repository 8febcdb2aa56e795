"""Make the token for a value, in Python and in SQL alike.

Equal values get equal tokens, so joins and repeated rows stay as they were. A token is its own
token, so an erased row and a copy that comes later are found by the same search.
"""

import hashlib
import re
from dataclasses import dataclass

from lakeweir.core.dialect import Dialect
from lakeweir.project.values.tokens import BROKEN, NUMBER, NUMBER_DIGITS, PATTERN, TEXT, TEXT_DIGITS

_TOKEN, _DIGITS = re.compile(PATTERN), "[0-9]+"
_LETTERS, _AS_DIGITS = "abcdef", "012345"
_LONGEST = len(TEXT) + TEXT_DIGITS


def is_erased(text: str) -> bool:
    return bool(_TOKEN.fullmatch(text)) or text.startswith(BROKEN)


def broken(token: str) -> str:
    return BROKEN + token[-TEXT_DIGITS:]


@dataclass(frozen=True)
class Tokens:
    key: str

    def of(self, text: str) -> str:
        """A number's token is a number. An email address has one token in any letter case."""
        if _TOKEN.fullmatch(text):
            return text[:_LONGEST]
        hashed = self.hash(text.lower() if "@" in text and text.isascii() else text)
        if re.fullmatch(_DIGITS, text):
            return NUMBER + hashed[:NUMBER_DIGITS].translate(str.maketrans(_LETTERS, _AS_DIGITS))
        return TEXT + hashed[:TEXT_DIGITS]

    def hash(self, text: str) -> str:
        return hashlib.sha256(f"{self.key}{text}".encode(errors="replace")).hexdigest()

    def in_sql(self, column: str, sql: Dialect) -> str:
        text = f"cast({sql.quote(column)} as string)"
        is_email = f"instr({text}, '@') > 0 and {sql.matches(text, '[ -~]*')}"
        hashed = self.hash_in_sql(f"case when {is_email} then lower({text}) else {text} end", sql)
        digits = f"translate(left({hashed}, {NUMBER_DIGITS}), '{_LETTERS}', '{_AS_DIGITS}')"
        return (
            f"case when {sql.matches(text, PATTERN)} then left({text}, {_LONGEST}) "
            f"when {sql.matches(text, _DIGITS)} then '{NUMBER}' || {digits} "
            f"else '{TEXT}' || left({hashed}, {TEXT_DIGITS}) end"
        )

    def hash_in_sql(self, text: str, sql: Dialect) -> str:
        return sql.sha256(f"{sql.literal(self.key)} || {text}")
