"""What an OpenDocument workbook's styles say: which sheets are hidden, and how numbers show."""

from xml.etree.ElementTree import Element

_SPACE = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}"
OFFICE, TABLE, TEXT = map(_SPACE.format, ("office", "table", "text"))
_STYLE, _NUMBER = map(_SPACE.format, ("style", "datastyle"))
_MOST_ZEROS = 100


class Styles:
    def __init__(self) -> None:
        self.hidden: set[str] = set()
        self._codes: dict[str | None, str] = {}
        self._of_cells: dict[str | None, str] = {}

    def note(self, styles: Element) -> None:
        """A style comes after those that it builds on."""
        for each in styles:
            if each.tag in (f"{_NUMBER}number-style", f"{_NUMBER}currency-style"):
                self._codes[each.get(f"{_STYLE}name")] = self._code(each)
        for each in styles.findall(f"{_STYLE}style"):
            name, own = each.get(f"{_STYLE}name", ""), each.get(f"{_STYLE}data-style-name")
            inherited = self.number_format(each.get(f"{_STYLE}parent-style-name"))
            if each.get(f"{_STYLE}family") == "table-cell":
                self._of_cells[name] = self._codes.get(own, "") if own else inherited
            elif each.find(f"{_STYLE}table-properties[@{TABLE}display='false']") is not None:
                self.hidden.add(name)

    def number_format(self, style: str | None) -> str:
        return self._of_cells.get(style, "")

    def _code(self, style: Element) -> str:
        """As Excel would write it for a positive number, which the first condition is about."""
        if (condition := style.find(f"{_STYLE}map")) is not None:
            return self._codes.get(condition.get(f"{_STYLE}apply-style-name"), "")
        return "".join(_digits(e) if e.tag == f"{_NUMBER}number" else e.text or "" for e in style)


def _digits(number: Element) -> str:
    if (
        number.get(f"{_NUMBER}decimal-places", "0") != "0"
        or number.get(f"{_NUMBER}grouping") == "true"
    ):
        return "0.00"
    from_the_right = ["0"] * min(int(number.get(f"{_NUMBER}min-integer-digits", 1)), _MOST_ZEROS)
    for text in number:
        if 0 < (at := int(text.get(f"{_NUMBER}position", 0))) < len(from_the_right):
            from_the_right[at] += text.text or ""
    return "".join(reversed(from_the_right))
