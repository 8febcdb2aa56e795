"""Words that headers use, in many languages. Each pattern is searched for in a column's `label`."""

# ruff: noqa: RUF001
import re


def _words(whole: str, anywhere: str = "(?!)") -> re.Pattern[str]:
    """Build a regex that matches `whole` as separate words, and `anywhere` inside compounds too."""
    return re.compile(f"(?:^|_)(?:{whole})(?:$|_)|{anywhere}".replace(" ", "|"))


def _any_of(*patterns: re.Pattern[str]) -> re.Pattern[str]:
    return re.compile("|".join(pattern.pattern for pattern in patterns))


ENGLISH = _words(
    "amount day at created updated currency price quantity qty gross fee balance payee merchant "
    "customer account number value paid money withdrawals? deposits? posted details"
)
"""Header words found only in English, unlike `date`, `name` and `status`."""
AMOUNT = _words(
    "amt value sum summe summa suma valor valore import monto objem iznos tutar.? ποσο so_tien "
    "jumlah סכום (?:ال)?مبلغ",
    "amount betrag umsatz(?!art|st|_?get) montant importe importo bedrag belopp bel[oø]e?[pb] "
    "kwota castka osszeg maara сумма сума 金[額额] 금액",
)
TOTAL = _words("line_?price ext(?:ended)?_?price", "(?<!sub)(?<!sub_)totaa?l gesamt 合[計计]")
GROSS = _words("brut bruto lordo ttc", "gross brutto")
NET = _words("net neto liquido", "netto netamount")
FEE = _words("fees? frais kosten comm", "geb.e?hr commission comision provision avgift 手数料")
VAT = _words("vat gst mwst ust tva iva btw moms")
DISCOUNT = _words("remise korting sconto", "discount rabatt descuento")
PART = _any_of(FEE, VAT, DISCOUNT, _words("tax tips? due", "shipping refund sub_?total surcharge"))
"""Headers of a part of an amount, such as a fee, a tax or a discount."""
PRICE = _words(
    "prix cena pris unit_?(?:cost|amount|value|rate)", "price preis prijs precio prezzo preco 単価"
)
QUANTITY = _words(
    "qty qte units shares hours antal aantal stuck ilosc qtd",
    "quantit anzahl menge cantidad quantidade 数量",
)
BALANCE = _words(
    "bal sold running cumulative",
    "balance saldo solde kontostand egyenleg zustatek bakiye остаток "
    "залишок υπολοιπο so_du יתרה 残高 [余餘][额額] 잔액",
)
FOREIGN = _words("local fx", "orig foreign fremd instructed ursprung oorspronk puvodni")
BOOKED = _words(
    "account home base", "billing billed booked settle buchung zauctovan платежа счета картки"
)

_IN = (
    "credits? credito crediti deposits? haben haber avere paid_?in money_?in inflows? lodge?ments?"
)
_IN += " kredit gutschrift(?:en)? eingang einnahmen? abonos? ingresos? entrate accrediti entradas?"
_IN += " insattning(?:ar)? innskudd uznania wpływy alacak приход πιστωση זכות دائن"
_OUT = "debits? debito debiti withdrawals? soll debe dare paid_?out money_?out outflows? debet"
_OUT += " belastung(?:en)? lastschrift ausgang ausgaben? cargos? gastos? uscite addebiti saidas?"
_OUT += " uttag uttak obciazenia wydatki borc расход retiros? χρεωση חובה مدين"
MONEY_IN = _words(
    f"{_IN} in(?!_[a-z]{{4}}) inn cr bij income received receipts?", "入金 預[かり入] 收入 입금"
)
MONEY_OUT = _words(
    f"{_OUT} out ut dr af expenses? spent payments?", "出金 引き?出 支払金 支出 출금"
)
MONEY = _any_of(
    *(AMOUNT, TOTAL, GROSS, NET, PART, PRICE, _words(f"{_IN} {_OUT} cost paid cents pence dr cr")),
    _words("bal", "balance saldo solde kontostand revenue salary money payout 入金 出金 残高"),
)
RATE = _words("rate ratio pct fx koers taux", "percent kurs")
MEASURE = _any_of(
    *(QUANTITY, RATE),
    _words(
        "count stock year month kg days items points score age lat lon lng",
        "weight latitude longitude",
    ),
)
IDENTIFIER = re.compile(
    r"(?:(?<!pa)(?<!vo)(?<!val)(?<!\bb)id|number|nummer|code|reference|referenz|key|invoiceno"
    r"|(?:^|_)(?:no|nr|num|ref|sku|invoice|order|account|konto|zip|phone|iban))(?:_\d)?$"
    r"|^(?:numero|no?_d[eu])_"
)
LABEL = re.compile("(?:type|status|method|reason|name|date|currency|description|indicator|_at)$")
DESCRIPTION = _words(
    "text name item product",
    "descri payee merchant narrative memo libelle omschrijving beschreibung verwendung",
)
NARRATIVE = _words("text details particulars", "descri payee merchant narrat")
"""English headers of a bank statement's description column."""
KIND = _words(
    "type typ tipo tip tipus tyyppi turu? jenis loai тип τυποσ kind art action side", "type$"
)
STATUS = _words(
    "state statut etat estado stato stan stav stare stanje situacao durumu? allapot "
    "tila olek staatus busena trang_thai κατασταση состояние стан סטטוס (?:ال)?حالة",
    "status статус [状狀][態态] ステータス 상태 สถานะ",
)
DOCUMENT = re.compile(
    "(?:^|_)(?:invoice|order(?!ing)|bill(?!ing)|rechnung|bestell|fa[ck]tu+r|subscription|due)"
)
TIME = _words("at on ts", "time date datum created updated modified changed epoch")
CHANGE = _words("lsn scn rev seq", "updated modified changed version revision commit sequence")
DELETION = re.compile("^(?:is_?)?(?:deleted|removed)(?:_?(?:at|on|flag))?$")
TRUTH = re.compile("^(?:is|has)_")
LINE = re.compile("(?:^|_)(?:line(?:_?item)?_?(?:id|no|nr|number)|line|pos|position)$")
ACCOUNT = re.compile(
    "^(?:account|(?:auftrags)?konto|iban(?:_bban)?|rekening|compte|cuenta|conto)"
    "(?:_?(?:id|no|nr|number|nummer|name))?$"
)
SHARED_ID = re.compile(
    "acc(?:oun)?t|konto|iban|rekening|compte|cuenta|conto|card|sort|batch|statement|merchant|store"
    "|shop|code$"
)
OWN_ID = "transaction|trans|txn|tx|payment|event|record|entry|uu|gu|transaktions|transactie"

_PEOPLE = "customer user client member employee player buyer payer payee holder contact cashier"
PERSON = _words(
    "dob ip ssn zip tel",
    "e_?mail phone mobile address street postcode postal birth iban passport surname counterparty "
    "empf.nger auftraggeber beneficiary ^(?:name|payee|payer)$ "
    f"(?:first last full given family billing shipping {_PEOPLE})_?name",
)
PSEUDONYM = re.compile(f"(?:{_PEOPLE.replace(' ', '|')})_?(?:id|no|number|ref)?$")
FREE_TEXT = _words("note notes memo", "comment narrative verwendungszweck remittance")
_MEANS = "[ck]ategor|zahl(?:ungs)?art|met[h]?od|moyen|^mode|forma_de|filia|kart|cart[ae]|nom"
NO_DIRECTION = _any_of(STATUS, DESCRIPTION, PERSON, FREE_TEXT, re.compile(_MEANS))
"""Headers of columns that cannot be a debit/credit indicator."""
