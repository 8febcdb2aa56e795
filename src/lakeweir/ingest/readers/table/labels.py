"""Recognises labels such as `Total` and `Opening balance`, in many languages."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from enum import StrEnum
from functools import lru_cache


class Role(StrEnum):
    TOTAL = "total"
    OPENING = "opening balance"
    CLOSING = "closing balance"
    BALANCE = "balance"
    COUNT = "count"
    NOTE = "note"

    @property
    def is_balance(self) -> bool:
        return self in (Role.OPENING, Role.CLOSING, Role.BALANCE)


def _any(words: str) -> str:
    """Build a pattern that matches any of these words. A `_` stands for a space."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


# Labels are compared in lower case, without accents, digits and punctuation.
_TOTAL = _any(
    r"(?:grand|sub|sous|net|page|running|sotto|del)?_?tota(?:l[eist]?|les|is|al|ux|lsumma)"
    r" (?:zwischen|gesamt|end|tages|monats|del|slut|val[i]|loppu)?sum(?:m[ea]n?|a)?"
    r" gesamt(?:betrag|ergebnis)? insgesamt eindtotaal som[ma]?a? razem ogo[lł]em [lł]acznie celkem"
    r" spolu yhteensa kokku kopa is_viso osszesen (?:genel_|ara_)?toplam ukupno skupaj i_?alt"
    " jumlah tong(?:_cong)? итого? всего сумма разом всього общо συνολο סה_כ المجموع الاجمالي"
    " الإجمالي 合計 合计 小計 小计 総計 总计 總計 合計金額 総合計 計 합계 총계 소계 trailer"
)
_BALANCE = _any(
    r"\w*saldo\w* sald[io] balances? bal solde \w*kontostand \w*bestand \w*balans zustatek"
    " sold(?=_(?:initial|final|curent|precedent))"
    r" \w*egyenleg bakiyes?i? остаток сальдо баланс υπολοιπο \w*残高 \w*[余餘][额額] \w*잔액"
)
_OPENING = _any(
    "opening beginning starting start initiale? iniziale inicial previous prior old brought b_f"
    " anterior precedente? ancien ouverture debut anfangs? alter eroffnungs vor begin oud vorig"
    " ingaende inngaende primo alku poczatkowe otwarcia pocatecni nyito acilis входящии начальныи"
    " начало 期初 期首 前月 前期 开始 開始 上期 기초"
)
_CLOSING = _any(
    "closing ending end finale? carried c_f nouveau cloture fin schluss neuer eind nieuw utgaende"
    " ultimo loppu koncowe zamkniecia konecny zaro kapanis исходящии конечныи конец 次月 期末"
    " 終了 기말"
)
_CARRIED = _any(
    "(?:brought|carried)_(?:forward|fwd|down|over) [bc]_f(?:wd)? ubertrag a_reporter riporto"
    " devreden suma_y_sigue \\w*繰越"
)
_COUNTED = _any("records? rows? lines? count entries anzahl datensatze lignes registros 件数")
_RECORDS = _any(
    "records rows lines entries transactions results zeilen datensatze buchungen umsatze lignes"
    " enregistrements filas registros linhas righe rijen rader wierszy строки? записеи 件数"
)
_COUNT_OF_RECORDS = (
    rf"(?:(?:total|number|no|of|anzahl|der|nombre|numero|de|di|aantal) )*{_RECORDS}"
    r"(?: (?:affected|selected|returned|exported|found|total|in set(?: sec)?|betroffen))?"
    r"|(?:total )?(?:record|row|line|transaction) count"
)
_FILLER = _any(
    "amount value due all of the as at on per this period day daily month account statement file"
    " report payments transactions invoices items sales debits? credits? in out paid net gross"
    " from last"
    " forward fwd ledger book current general generale geral am vom zum au d du de del do dia al"
    " na на ttc ht eur gbp usd chf jpy cad aud jan(?:uar[iy]?|vier)? feb(?:ruar[iy]?)? fevrier"
    " mar(?:ch|z|s|zo)? a[pvb]ril(?:e)? apr ma[iy]o? ju[nl](?:[eiy]|io)? juin juillet aug(?:ust)?"
    " aout agosto enero febrero (?:sept?|o[ck]t|nov|d[ei][cz])(?:(?:i?em|[ou])b(?:er|re))?"
)
_NOTE = _any(
    r"end(?:_of_.*)? eof ende(?:_de[rs]_.*)? fin(?:_d[eu]l?_.*)? (?:page|seite|pagina)(?:_\w\w\w?)?"
    " (?:report_)?(?:generated|printed|exported|created|erstellt|genere)(?:_.*)?"
    " no_(?:transactions|records|data|results)(?:_.*)? available_balance continued"
)
_NAMES = _any("totaa?le? s[ou]m?ma tong trailer")
_AROUND_TOTAL = rf"(?:{_FILLER} )*{_TOTAL}(?: (?:{_FILLER}|{_TOTAL}))*(?: (?:for|fur|pour) .*)?"
_OF_BALANCE = f"(?:{_FILLER}|{_OPENING}|{_CLOSING})"
_PHRASES = {
    Role.TOTAL: rf"{_AROUND_TOTAL}|(?:sub ?total|zwischensumme|sous total) .*",
    Role.COUNT: rf"(?:(?:total|number|no|of) )*{_COUNTED}(?: (?:{_COUNTED}|total|exported))*",
    Role.BALANCE: rf"(?:{_OF_BALANCE} )*{_BALANCE}(?: {_OF_BALANCE})*|{_CARRIED}",
    Role.NOTE: _NOTE,
}
_WORDS = {
    Role.BALANCE: rf"\b{_BALANCE}\b|^(?:opening|closing)$",
    Role.TOTAL: rf"\b{_TOTAL}\b|[合小総总][計计]",
}

STEMS = (
    "tota|sum|sald|bal|sold|kontost|bestand|gesamt|forward|bertrag|razem|celkem|yhteens|toplam"
    "|итог|всего|сумма|статок|сальдо|баланс|разом|[計计高额額계액繰]|[bc]/f|closing|sszes|egyenleg"
    "|bakiye|jumlah|ukupno|skupaj|spolu|kokku|ogó|cznie|statek|νολο|λοιπο|مجموع|جمالي"
)
"""Word stems that cheaply pick out the rows whose label may name a total or a balance."""


@lru_cache(maxsize=4096)
def role_of(label: str) -> tuple[Role | None, bool]:
    """Return a label's role, and whether it is plain: `Total` is, and `Total Fuels` is not."""
    words = _words(label[:200])
    for role, phrase in _PHRASES.items():
        if re.fullmatch(phrase, words):
            return _which(role, words), True
    found = (role for role, word in _WORDS.items() if re.search(word, words))
    return next(((_which(role, words), False) for role in found), (None, False))


def is_bare_total(label: str) -> bool:
    """Whether the label says `Total` without saying of what."""
    return bool(re.fullmatch(_TOTAL, _words(label)))


def is_count(text: str) -> bool:
    """Whether the text is a row count, as `(6 rows affected)` is and `Line 4` is not."""
    return bool(re.fullmatch(_COUNT_OF_RECORDS, _words(text[:200])))


def may_be_a_name(label: str) -> bool:
    """Whether a total's label could also name a payee, as `Total` can and `Subtotal` cannot."""
    return bool(re.fullmatch(_NAMES, _words(label)))


def may_be_a_transfer(label: str) -> bool:
    """Whether the label is `Übertrag`, German for both "carried forward" and "transfer"."""
    return _words(label) == "ubertrag"


def names_a_balance(header: str) -> bool:
    return bool(re.search(_WORDS[Role.BALANCE], _words(header)))


def are_akin(first: str, second: str, others: Collection[str]) -> bool:
    """Whether two labels form a pair, like "Opening balance" and "Closing balance"."""
    one, two = _words(first), _words(second)
    size = 2 if all(ord(letter) > 0x2E80 for letter in one) else 5
    ends = ((one[:size], two[:size]), (one[-size:], two[-size:]))
    shared = [ours for ours, theirs in ends if ours == theirs and len(ours) == size]
    return one != two and any(all(end not in _words(o) for o in others) for end in shared)


def stem_of(cells: Sequence[str]) -> str:
    """Return the first filled cell's words without digits, so `Account 1` matches `Account 2`."""
    return _words(next(filter(None, cells), "")[:200])


def _which(role: Role, words: str) -> Role:
    if words == "new balance":  # Never plain, since it is also a shoe brand.
        return Role.CLOSING
    if role is Role.BALANCE and words != "final balance":  # That may be a last instalment.
        for which, word in ((Role.OPENING, _OPENING), (Role.CLOSING, _CLOSING)):
            if re.search(rf"\b{word}", words):
                return which
    return role


@lru_cache(maxsize=1024)
def _words(label: str) -> str:
    # Upper case comes first for the Turkish i without a dot.
    apart = unicodedata.normalize("NFKD", label.upper().casefold())
    plain = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", apart))
    return " ".join(re.findall(r"[^\W\d_]+", plain))
