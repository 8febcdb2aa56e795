"""Find the words that give amounts their sign, in a column of their own or as in `60.00 CR`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.amounts.formula import BLANK, Direction, Formula, is_mostly_negative
from lakeweir.ingest.infer.currencies import holds_currencies
from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn, Reason, folded, guess
from lakeweir.project.values.shapes import number, with_sign

# Each pair is the word for money in, and the word for money out.
_SUFFIXES = "CR/DR CR/DB C/D H/S BIJ/AF"
_FLAGS = f"""{_SUFFIXES} CRDT/DBIT CREDIT/DEBIT +/- IN/OUT K/D H/D A/D I/O INFLOW/OUTFLOW HABEN/SOLL
    INCOMING/OUTGOING INBOUND/OUTBOUND INCOME/EXPENSE DEPOSIT/WITHDRAWAL RECEIVED/SENT SELL/BUY
    CREDIT/DEBET KREDIT/DEBET KREDIT/DEBIT GUTSCHRIFT/LASTSCHRIFT GUTSCHRIFT/BELASTUNG
    EINGANG/AUSGANG EINNAHME/AUSGABE VERKAUF/KAUF CRÉDIT/DÉBIT RECETTE/DÉPENSE CRÉDITO/DÉBITO
    HABER/DEBE ABONO/CARGO INGRESO/GASTO ENTRADA/SAÍDA ENTRADA/SALIDA AVERE/DARE ENTRATA/USCITA
    ACCREDITO/ADDEBITO INSÄTTNING/UTTAG UZNANIE/OBCIĄŻENIE PŘÍJEM/VÝDAJ JÓVÁÍRÁS/TERHELÉS
    BEVÉTEL/KIADÁS ALACAK/BORÇ ПРИХОД/РАСХОД КРЕДИТ/ДЕБЕТ 入金/出金 收入/支出 贷/借 입금/출금
    SISÄÄN/ULOS PANO/OTTO TULO/MENO INN/UT INKOMST/UTGIFT INKOMEND/UITGAAND RECEITA/DESPESA 1/-1
    Π/\u03a7 ΠΊΣΤΩΣΗ/ΧΡΈΩΣΗ זכות/חובה دائن/مدين MASUK/KELUAR
    EINZAHLUNG/AUSZAHLUNG VERSEMENT/RETRAIT GHI_CÓ/GHI_NỢ"""
_PAIRS = [pair.replace("_", " ").split("/") for pair in _FLAGS.split()]
_INWARD, _OUTWARD = ({*map(folded, side)} for side in zip(*_PAIRS, strict=True))
_SALES = {"sale", "purchase", "charge", "payment"}
_REFUNDS = ("refund", "return", "chargeback", "credit note")
_NAMES_A_FLAG = re.compile(
    "debit|credit|direction|indicator|soll|richt[ui]ng|direc[cz]i|vorzeichen|suunta|kierunek|направлен"
    "|(?:^|_)(?:s[ie]gn[eo]?|sens|d_?[ck]|c_?d|s_?h"
    "|dr_?cr|cr_?dr|in_out|af_bij)(?:$|_)"
)
_NAMES_NO_FLAG = re.compile(
    "card_?type|funding|method|tender|account|cleared|country|stat[eu]|size|grade|class|rating"
)
_NAMES_A_MEANS = re.compile("payment(_?type)?")
"""Headers for a means of payment, under which Debit and Credit may be cards."""


def directed(formula: Formula, draft: Draft) -> Formula:
    """Sign the formula by a column of words such as Debit and Credit, if the file has one."""
    if _marks_only_credits(formula.money[0]) and formula.is_one_column:
        return replace(formula.negated(), why="only credits are marked")
    if formula.has_sides or "signs" in formula.money[0].options:
        return formula
    amounts = formula.terms[0].values(draft.decimal_mark)
    for way in (*_flags(draft, formula), *_refunds(draft)):
        rows = list(zip(amounts, way.signs(), strict=True))
        sides = [[amount for amount, sign in rows if sign == side] for side in (1, -1)]
        if not any(map(is_mostly_negative, sides)) and (way.is_closed or min(amounts) >= 0):
            return replace(formula, direction=way, why=f"{way.column.name} gives the sign")
    return formula


def allow_for_credits(formula: Formula, draft: Draft) -> Formula:
    """Prepare for later amounts marked `CR`, which a card statement of only purchases lacks."""
    amount = formula.money[0]
    is_unsigned = formula.is_one_column and min(formula.values(draft.decimal_mark)) >= 0
    is_alone = all(c is amount or c.label_has(vocabulary.BALANCE) for c in draft.of_type("money"))
    has_cents = any(draft.decimal_mark in value for value in amount.filled)
    is_likely = is_unsigned and is_alone and has_cents and draft.of_type("date")
    if not is_likely or "signs" in amount.options:
        return formula
    for column in draft.beside(amount):
        if not column.filled and (column.is_unnamed or column.label_has(_NAMES_A_FLAG)):
            column.options["default"] = "DR"
            way = Direction(column, ("DR",), ("CR",))
            return replace(formula, direction=way, why=f"{column.name} may mark credits")
    amount.options["signs"] = {"CR": "-"}
    amount.reasons.append(guess("CR would mark a credit"))
    return formula


def doubtful_flag(formula: Formula, draft: Draft) -> DraftColumn | None:
    """Find a column that seems to give the sign, in words that are not known."""
    amounts = formula.terms[0].values(draft.decimal_mark)
    is_signed = formula.direction or formula.has_sides or "signs" in formula.money[0].options
    if is_signed or min(amounts) < 0:
        return None
    beside = draft.beside(formula.money[0])
    columns = _of_few_words(draft)
    likely = [c for c in columns if _is_like_a_flag(c, is_beside=c in beside)]
    if draft.is_dated_and_foreign:
        likely += [c for c in columns if _may_be_a_flag(c, is_beside=c in beside)]
    return next(iter(likely), None)


def _may_be_a_flag(column: DraftColumn, *, is_beside: bool) -> bool:
    """Whether a column of unknown words is shaped like a debit/credit flag, such as two codes."""
    said, is_kind = set(column.filled), column.label_has(vocabulary.KIND)
    is_other = holds_currencies(column) or column.label_has(vocabulary.NO_DIRECTION)
    if is_other or len(said) > 2 or not column.is_complete or re.search(r"\d", "".join(said)):
        return False
    is_coded = all(len(value) <= 2 for value in said)
    is_repeated = len(said) == 2 and len(column.values) > (2 if is_beside else 4)
    return bool(is_kind or is_repeated or (is_coded and (is_beside or len(said) == 2)))


def _is_like_a_flag(column: DraftColumn, *, is_beside: bool) -> bool:
    said = {folded(value) for value in column.filled}
    words = {word for value in said for word in value.split() if len(word) > 2}
    is_kind = column.label_has(vocabulary.KIND)
    if _NAMES_A_MEANS.fullmatch(column.label):
        return bool(words & _OUTWARD and words & _INWARD)
    if is_kind and ({"purchase", "payment"} <= said or (len(said) > 1 and words & _OUTWARD)):
        return True
    # In, out and a third word, as for a transfer between one's own accounts.
    sides = {value for value in said if len(value) > 1}
    if sides & _OUTWARD and sides & _INWARD and not column.label_has(vocabulary.DESCRIPTION):
        return True
    if len(said) > 2 or not all(re.fullmatch(r"\D+|[01]", value) for value in said):
        return False
    # A header such as T/J or Af Bij lists the words below it.
    listed = column.label.split("_")
    is_listed = len(listed) == 2 and all(any(w.startswith(v) for w in listed) for v in said)
    is_listed = is_listed and (len(said) == 2 or "/" in column.written)
    is_coded = is_beside and all(value.isalpha() and len(value) <= 2 for value in said)
    is_bare = is_coded and (column.is_unnamed or (is_kind and len(said) == 2))
    return bool(is_listed or is_bare or column.label_has(_NAMES_A_FLAG))


def known_direction(column: DraftColumn) -> Direction | None:
    """Read a column of known words such as CR and DR as a `Direction`, even if only one appears."""
    said = {folded(value) for value in column.filled}
    pairs = [pair for pair in _PAIRS if said <= {*map(folded, pair)}] if 0 < len(said) <= 2 else []
    if not pairs:
        return None
    inward, outward = (_as_written(side, column) for side in zip(*pairs, strict=True))
    if len(said) == 1 and not column.is_complete:
        is_inward = folded(inward[0]) in said
        inward, outward = (inward, (*outward, BLANK)) if is_inward else ((*inward, BLANK), outward)
    return Direction(column, inward, outward)


def _flags(draft: Draft, formula: Formula) -> list[Direction]:
    """List the debit/credit indicator columns, starting with those whose header says so."""
    named, others = [], []
    for column in _of_few_words(draft):
        if not (way := known_direction(column)) or _NAMES_A_MEANS.fullmatch(column.label):
            continue
        is_placed = column.is_unnamed and column in draft.beside(formula.money[0])
        if column.is_unnamed and all(map(str.isdigit, column.filled)):
            continue  # A count, as of instalments.
        if is_placed or column.label_has(_NAMES_A_FLAG):
            named.append(way)
        elif _is_telling(column):
            # Where all is money in so far, its other words may be anything.
            is_open = -1 not in way.signs()
            outward = tuple(word.lower() for word in way.outward)
            others.append(Direction(column, (), outward, is_closed=False) if is_open else way)
    return [*named, *others]


def _is_telling(column: DraftColumn) -> bool:
    # One letter throughout may be anything, and so may a description.
    first, is_kind = column.filled[0], column.label_has(vocabulary.KIND)
    is_plain = len(set(column.filled)) > 1 or len(first) > 2 or first.upper() in ("CR", "DR")
    return bool(is_kind or (is_plain and not column.label_has(vocabulary.DESCRIPTION)))


def _refunds(draft: Draft) -> list[Direction]:
    # A refund goes the other way than the rest, whichever way that is.
    kinds = (c for c in _of_few_words(draft) if c.label_has(vocabulary.KIND))
    said = {column: {value.lower() for value in column.filled} for column in kinds}
    return [
        Direction(column, (), _REFUNDS, is_closed=False)
        for column, words in said.items()
        if words <= {*_SALES, *_REFUNDS} and len(words & _SALES) <= 1
    ]


def _of_few_words(draft: Draft) -> list[DraftColumn]:
    coded = draft.named(_NAMES_A_FLAG, "boolean", "integer", "money")
    coded = [c for c in coded if c.type == "boolean" or {*c.filled} <= {"1", "0", "-1"}]
    texts = (c for c in (*draft.of_type("text"), *coded) if not c.label_has(_NAMES_NO_FLAG))
    return [column for column in texts if 0 < len(set(column.filled)) <= 20]


def _as_written(words: Sequence[str], column: DraftColumn) -> tuple[str, ...]:
    """Return the words plus the sample's spellings of them: rules ignore case, but not accents."""
    own = [value for value in dict.fromkeys(column.filled) if folded(value) in map(folded, words)]
    written: dict[str, str] = {}
    for word in (*words, *own):
        written.setdefault(word.lower(), word)
    return tuple(written.values())


def read_suffixes(draft: Draft) -> None:
    """Turn marks like `60.00 DR` into signs. If only credits are marked, `CR` means minus."""
    for column in draft.columns:
        distinct = set(column.filled)
        worded = [v for v in distinct if re.search(r"(?i)^[cd]r|\d.{0,8}[rbcdhsjf][.)]?$", v)]
        for inward, outward in (pair.split("/") for pair in _SUFFIXES.split() if worded):
            signs = {inward: "+", outward: "-"}
            if not (mark := _mark_under(signs, column, draft.decimal_mark)):
                continue
            bare = {value for value in distinct if with_sign(value, signs) == value}
            is_debited = any(with_sign(value, signs)[0] == "-" for value in distinct)
            if not is_debited and (re.search("[1-9]", "".join(bare)) or _is_an_amount(column)):
                signs = {inward: "-", outward: "+"}
            column.options["signs"] = signs
            column.values = [value and with_sign(value, signs) for value in column.values]
            if mark != draft.decimal_mark:
                draft.file["decimal_mark"] = Choice(mark, Reason("its amounts read no other way"))
            break


def _marks_only_credits(column: DraftColumn) -> bool:
    signs = column.options.get("signs")
    return isinstance(signs, dict) and next(iter(signs.values())) == "-"


def _is_an_amount(column: DraftColumn) -> bool:
    return column.label_has(vocabulary.AMOUNT) and not column.label_has(vocabulary.BALANCE)


def _mark_under(signs: dict[str, str], column: DraftColumn, usual: str) -> str | None:
    """Return the decimal mark with which the column parses as amounts, once `signs` are applied."""
    signed = {value: with_sign(value, signs) for value in set(column.filled)}
    marked = [value for value in signed if signed[value] != value]
    has_decimals = all(re.search(r"\d[.,]\d", value) for value in marked)  # Seat 12C has none.
    is_money = has_decimals or column.label_has(vocabulary.MONEY)
    if not (marked and is_money) or column.label_has(vocabulary.IDENTIFIER, vocabulary.LABEL):
        return None
    for mark in (usual, "," if usual == "." else "."):
        if sum(number(value, mark) is not None for value in signed.values()) > 0.95 * len(signed):
            return mark
    return None
