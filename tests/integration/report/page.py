"""A report as a reader without scripts has it: text, and the calendars' cells."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.attributes = source, set(), set()
        self._texts, self._days, self._section, self._tag = {None: []}, {}, None, None
        self._line = None
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        self._tag = tag
        self.tags.add(tag)
        self.attributes |= given.keys()
        if tag not in ("a", "code", "b"):
            self._texts.setdefault(self._section, []).append(" ")
        if tag == "section":
            self._section = given["id"]
        elif tag == "tr":
            self._line = None
        elif tag == "td" and "title" in given:
            self._days.setdefault((self._section, self._line), []).append(given.get("class"))

    def handle_endtag(self, tag):
        if tag == "i":
            self._texts[self._section].append(" ")

    def handle_data(self, data):
        if self._tag not in ("script", "style"):
            self._texts.setdefault(self._section, []).append(data)
            self._line = self._line or data.strip()

    def text(self, section):
        return " ".join("".join(self._texts[section]).split())

    def days(self, section, line):
        """The marks of one line of a calendar, for the days that have any."""
        return [mark for mark in self._days[section, line] if mark]


def report_of(house, folder):
    said = house.weir("report", "--out", folder / "report.html", "--debug")
    assert said.status == 0, said.err
    return Page((folder / "report.html").read_text(encoding="utf-8"))
