"""The currencies of ISO 4217, their minor units, and the other ways in which files name them.

Codes that were lately withdrawn stay, since old files have them.
"""

import re

from lakeweir.project.values.numbers import CURRENCY_SIGNS

_CODES = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    2: """
        AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN
        BZD CAD CDF CHE CHF CHW CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP
        GBP GEL GHS GIP GMD GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT
        LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO
        NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS
        SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST XCD
        XCG YER ZAR ZMW ZWG ZWL
    """,
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}

CURRENCIES_BY_EXPONENT = {exponent: codes.split() for exponent, codes in _CODES.items()}
EXPONENTS = {code: exponent for exponent, codes in _CODES.items() for code in codes.split()}
_WITHOUT_MINOR_UNIT = "XAG XAU XBA XBB XBC XBD XDR XPD XPT XSU XTS XUA XXX"
ISO_CODES = frozenset((*EXPONENTS, *_WITHOUT_MINOR_UNIT.split()))
FAMILIAR = {"CHF", "HUF", "ZAR", *(c for codes in CURRENCY_SIGNS.values() for c in codes)}
"""The currency codes that are recognised in headers. Many others are also words, such as ALL."""
HEADER_WORDS = re.compile(
    "(?:^|_)(?:ccy|cur|curr)(?:$|_)|currency|w.hrung|waehrung|devise|moneda|divisa|moeda"
    "|waluta|валюта|通貨|货币|币种"
)
"""Words for "currency", to search for in a Bronze column's name."""

_NAMES = {
    "pound|sterling": CURRENCY_SIGNS["£"],
    "euro": CURRENCY_SIGNS["€"],
    "dollar": CURRENCY_SIGNS["$"],
    "yen": ("JPY",),
    "yuan|renminbi|rmb": ("CNY",),
    "franc|franken": ("CHF", "XAF", "XOF"),
    "rupee": ("INR", "LKR", "NPR", "PKR"),
    "kron(?:a|e|er|or)": CURRENCY_SIGNS["kr"],
}
NUMERIC_CODES = {
    "036": "AUD",
    "124": "CAD",
    "156": "CNY",
    "208": "DKK",
    "344": "HKD",
    "356": "INR",
    "392": "JPY",
    "484": "MXN",
    "554": "NZD",
    "578": "NOK",
    "702": "SGD",
    "710": "ZAR",
    "752": "SEK",
    "756": "CHF",
    "826": "GBP",
    "840": "USD",
    "978": "EUR",
    "985": "PLN",
}


def named_in(header: str) -> set[str]:
    """Return the currencies in a Bronze column's name, such as `amount_eur`."""
    return FAMILIAR.intersection(header.upper().split("_"))


def meant_by(text: str) -> tuple[str, ...]:
    """Return the currencies that a code, a sign or a name such as `US Dollar` can stand for."""
    if text.upper() in ISO_CODES:
        return (text.upper(),)
    if signed := CURRENCY_SIGNS.get(re.sub(r"^[A-Z]{1,2}(?<!R)(?=\$$)", "", text)):
        return signed
    named = (c for name, c in _NAMES.items() if re.fullmatch(f"(?i)(?:\\S+ )?(?:{name})s?", text))
    return next(named, ())
