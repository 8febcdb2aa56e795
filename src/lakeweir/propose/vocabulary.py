"""What headers tend to mean. Each pattern is searched for in a header's name in Bronze."""

import re


def _words(whole: str, anywhere: str = "(?!)") -> re.Pattern[str]:
    """`UnitPrice` is one word in Bronze, so the longer words count anywhere in a name."""
    return re.compile(f"(?:^|_)(?:{whole})(?:$|_)|{anywhere}".replace(" ", "|"))


MONEY = _words(
    "amt net fee fees tax vat cost paid due tip tips cents pence value sum soll haben dr cr",
    "amount price total gross balance debit credit commission shipping discount refund revenue "
    "salary withdrawal deposit money payout surcharge betrag saldo umsatz preis geb.hr brutto "
    "netto montant solde prix importe bedrag",
)
MEASURE = _words(
    "qty count rate ratio pct kg days hours items units points score age lat lon lng",
    "quantity percent weight latitude longitude anzahl menge kurs",
)
IDENTIFIER = re.compile(
    r"(?:(?<!pa)(?<!vo)(?<!val)(?<!\bb)id|number|nummer|code|reference|referenz|key"
    r"|(?:^|_)(?:no|nr|num|ref|sku|invoice|order|account|konto|zip|phone|iban))(?:_\d)?$"
)
LABEL = re.compile("(?:type|status|method|reason|name|date|currency|description|indicator|_at)$")
TIME = _words("at on ts", "time date datum created updated modified changed epoch")
CHANGE = _words("lsn scn rev seq", "updated modified changed version revision commit sequence")
DELETION = re.compile("^(?:is_?)?(?:deleted|removed)(?:_?(?:at|on|flag))?$")
TRUTH = re.compile("^(?:is|has)_")
LINE = re.compile("(?:(?:line|item)_?(?:id|no|nr|number)|line|sku|pos|position)$")
BALANCE = _words("bal", "balance saldo solde kontostand")
ACCOUNT = re.compile("^(?:account|konto|iban)(?:_?(?:id|no|number|nummer|name))?$")
SHARED_ID = re.compile("account|konto|iban|sort|batch|merchant|store|shop|code$")
OWN_ID = "transaction|txn|payment|event|record|row|entry|uu|gu"

PAID_IN_AND_OUT = (
    *(("credit", "debit"), ("credits", "debits"), ("in", "out"), ("cr", "dr")),
    *(("deposit", "withdrawal"), ("deposits", "withdrawals"), ("haben", "soll")),
    *(("paidin", "paidout"), ("moneyin", "moneyout"), ("crédit", "débit")),
)
DIRECTIONS = (
    *(("C", "D"), ("CR", "DR"), ("CRDT", "DBIT"), ("CREDIT", "DEBIT"), ("IN", "OUT")),
    *(("H", "S"), ("HABEN", "SOLL"), ("BIJ", "AF")),
)
"""The values, in and out, of a column that gives an amount its sign."""

_PEOPLE = "customer user client member employee player buyer payer payee holder contact cashier"
PERSON = _words(
    "dob ip ssn zip tel",
    "e_?mail phone mobile address street postcode postal birth iban passport surname counterparty "
    "empf.nger auftraggeber beneficiary ^(?:name|payee|payer)$ "
    f"(?:first last full given family billing shipping {_PEOPLE})_?name",
)
PSEUDONYM = re.compile(f"(?:{_PEOPLE.replace(' ', '|')})_?(?:id|no|number|ref)?$")
FREE_TEXT = _words("note notes memo", "comment narrative verwendungszweck remittance")
