"""Detect misread dates: day and month in the other order, or an epoch in the wrong unit."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date

import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.content.detector import Cells, Detector, Page, Seen, are_typos, together
from lakeweir.ingest.holds.content.orders import Written, are_daily, are_firsts, read, span, swapped
from lakeweir.ingest.holds.profile import Days
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import TIMES

_ISO = re.compile("[0-9]{4}-(?:0|1[0-2]).*")
_NEAR_DAYS = 62
_RESAVED = "Deliver the original export, which no spreadsheet has saved."
_OUR_TIME = {"s": r"[12][0-9]{9}(?:[.,][0-9]*)?", "ms": r"[12][0-9]{12}(?:[.,][0-9]*)?"}
_COARSER = {"ms": ["s"], "us": ["s", "ms"]}


@dataclass
class _Dates:
    """A column's dates, split into those valid only in `order`, only swapped, or both ways."""

    order: str
    proof: dict[date, Seen] = field(default_factory=dict)
    against: dict[date, Seen] = field(default_factory=dict)
    doubtful: dict[date, Seen] = field(default_factory=dict)

    @classmethod
    def of(cls, dates: dict[Written, Seen], order: str, century: int | None) -> "_Dates":
        found = cls(order)
        for written, seen in dates.items():
            own, other = read(written, order, century), read(written, swapped(order), century)
            if own != other and (day := own or other):
                group = found.doubtful if own and other else found.proof if own else found.against
                group[day] = together([group.get(day, Seen()), seen])
        return found


class DateOrder(Detector):
    def start(self) -> None:
        self._order, self._century = self.entity.file.date_order, self.entity.file.century
        self._columns: dict[str, dict[Written, Seen]] = {
            name: defaultdict(Seen)
            for name, column in self.entity.read_columns.items()
            if column.type in TIMES and not column.epoch
        }

    def add(self, page: Page) -> None:
        for name, dates in self._columns.items():
            for seen in _days(page.declared(name)):
                if written := Written.of(seen.text):
                    dates[written] = together([dates[written], seen]) if dates[written] else seen

    def holds(self) -> Iterator[Hold]:
        for name, dates in self._columns.items():
            iso = _Dates.of({w: s for w, s in dates.items() if w.is_iso}, "ymd", None)
            local = self._local({w: s for w, s in dates.items() if not w.is_iso})
            if len(iso.against) > max(1, len(iso.proof)):
                seen = together(iso.against.values())
                detail = f"{name} is {seen.said}, with the day before the month"
                yield self._hold(seen, detail, "Have the dates written as year, month and day.")
            if _were_half_converted(iso, local):
                seen = together(iso.doubtful.values())
                detail = (
                    f"{name} is {seen.said}, and only days after the 12th are still text, as when "
                    "a spreadsheet has taken the other days for months"
                )
                yield self._hold(seen, detail, _RESAVED)
            yield from self._of_order(name, local)

    def profile(self) -> Iterator[Days]:
        for name, dates in self._columns.items():
            own = self._read(dates, self._order or "ymd")
            if not (days := set(filter(None, own))):
                continue
            others = {order: self._read(dates, order) for order in ("dmy", "mdy", "ymd")}
            spans = {
                order: span(set(filter(None, found)))
                for order, found in others.items()
                if self._order and found != own and all(found)
            }
            order = min(spans, key=lambda order: spans[order].days, default=None)
            yield Days(
                file=self.source,
                column=name,
                row=together(dates.values()).row,
                count=len(days),
                span=span(days),
                other_order=order,
                other_span=spans.get(order or ""),
            )

    def _read(self, dates: dict[Written, Seen], order: str) -> list[date | None]:
        return [read(each, "ymd" if each.is_iso else order, self._century) for each in dates]

    def _local(self, dates: dict[Written, Seen]) -> _Dates:
        """Read non-ISO dates in the declared day and month order, or else the likeliest one."""
        if self._order == "ymd":
            return _Dates("ymd")
        orders = [self._order] if self._order else ["dmy", "mdy"]
        readings = (_Dates.of(dates, order, self._century) for order in orders)
        return max(readings, key=lambda found: together(found.proof.values()).times)

    def _of_order(self, name: str, dates: _Dates) -> Iterator[Hold]:
        proof, against = together(dates.proof.values()), together(dates.against.values())
        other = swapped(dates.order)
        if not self._order:
            if against and not are_typos(against, proof):
                detail = f"{name} is {against.said}, in {other}, and {proof.said} in {dates.order}"
                yield self._hold(against, detail, "Have the file exported with one date order.")
            return
        remedy = remedies.other_format("file.date_order", other)
        moved = _out_of_place(dates)
        are_many = against.times > max(1, proof.times)
        if against and (moved or (not are_typos(against, proof) if dates.doubtful else are_many)):
            detail = f"{name} is {against.said}, which is a date in {other} and not {dates.order}"
            if doubtful := moved or together(dates.doubtful.values()):
                detail += f", so {doubtful.said} would be read as the wrong day"
            yield self._hold(against, detail, remedy)
        elif moved:
            detail = f"{name} is {moved.said}, which lies among the other days only in {other}"
            yield self._hold(moved, detail, remedy)

    def _hold(self, seen: Seen, detail: str, remedy: str) -> Hold:
        return self.hold(Cause.OTHER_DATE_ORDER, seen.row, detail, remedy)


def _days(cells: Cells) -> list[Seen]:
    """Return every distinct non-ISO date, and a sample of ISO dates that has the latest year."""
    if not cells.filled:
        return []
    sample = [seen for seen in cells.sample if _ISO.match(seen.text)]
    least, most = pc.min_max(cells.text).as_py().values()
    if least[:5] == most[:5] and _ISO.match(most):
        return sample
    if _ISO.match(most) and most[:4] > max((seen.text[:4] for seen in sample), default=""):
        sample.append(cells.where(pc.equal(cells.text, most)).seen())
    if sample:
        cells = cells.matching(_ISO.pattern, matches=False)
    text = cells.text
    if not most[0].isdecimal():
        text = pc.replace_substring_regex(text, "^[A-Za-z]+,? +", "")  # A weekday.
    return sample + replace(cells, text=pc.utf8_slice_codeunits(text, 0, 10)).distinct()


def _out_of_place(dates: _Dates) -> Seen:
    """Find ambiguous dates that lie near the certain ones only with day and month swapped."""
    if _are_plainly_monthly(dates):
        return Seen()
    certain = dates.proof | dates.against
    trials = [(list(certain), dates.doubtful)]
    if dates.proof:
        # A second export may have been added below the first.
        last, seen = max(dates.proof.items(), key=lambda each: each[1].last)
        trials.append(([last], {d: s for d, s in dates.doubtful.items() if s.row > seen.last}))
    enough = 2 if dates.against else 3
    found = (m for near, m in trials if len(m) >= enough and _fit_swapped(near, list(m)))
    return together(next(found, {}).values())


def _are_plainly_monthly(dates: _Dates) -> bool:
    # Rent on the 1st is likelier than a few days running, unless the other dates run so too.
    proof, doubtful = dates.proof, dates.doubtful
    if dates.against or not proof or not doubtful:
        return False
    return are_firsts(span(doubtful), len(doubtful)) and not are_daily(span(proof), len(proof))


def _were_half_converted(iso: _Dates, local: _Dates) -> bool:
    # A spreadsheet in the other order makes dates of the days up to 12, and leaves the rest.
    texts = [*local.proof, *local.against]
    if iso.proof or local.doubtful or len(iso.doubtful) < 2:
        return False
    return min(len(texts), len(iso.doubtful)) >= 5 or _fit_swapped(texts, list(iso.doubtful))


def _fit_swapped(certain: list[date], doubtful: list[date]) -> bool:
    other = span(certain + [day.replace(month=day.day, day=day.month) for day in doubtful]).days
    return bool(certain) and other <= _NEAR_DAYS and 3 * other < span(certain + doubtful).days


class Epochs(Detector):
    """Detects Unix times in a coarser unit than declared, such as seconds for milliseconds."""

    def start(self) -> None:
        epochs = {name: column.epoch or "" for name, column in self.entity.read_columns.items()}
        self._seen = {(n, unit): Seen() for n in epochs for unit in _COARSER.get(epochs[n], ())}

    def add(self, page: Page) -> None:
        for (name, unit), seen in self._seen.items():
            sample = page.declared(name).sample
            fitting = (each for each in sample if re.fullmatch(_OUR_TIME[unit], each.text))
            self._seen[name, unit] = together([seen, *fitting])

    def holds(self) -> Iterator[Hold]:
        for (name, unit), seen in self._seen.items():
            # Someone may be born in January 1970, but nothing was last changed then.
            if seen and (name == self.entity.version or 4 * seen.times > self.rows.times):
                detail = f"{name} is {seen.said}, which the rules read as a time in early 1970"
                remedy = remedies.other_format(f"columns.{name}.epoch", unit)
                yield self.hold(Cause.OTHER_UNIT, seen.row, detail, remedy)
