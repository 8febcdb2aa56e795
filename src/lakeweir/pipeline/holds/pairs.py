"""Count the lines that two files have in common, and decide whether that can be chance."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import date
from typing import NamedTuple

from lakeweir.pipeline.holds.typed import Clash, Place, Summary, TypedRows


class Shared(NamedTuple):
    lines: int = 0
    once: int = 0
    """The shared lines that neither file repeats."""
    rows: tuple[int, int] = (0, 0)
    """The row of one shared line in each file."""


class Pair(NamedTuple):
    contents: tuple[str, str]
    one: Summary
    other: Summary
    whole: Shared = Shared()
    """Lines that agree in every column."""
    but_words: Shared = Shared()
    but_time: Shared = Shared()
    but_amounts: Shared = Shared()

    @property
    def in_common_days(self) -> list[int]:
        """Each file's count of lines on the days that both cover, the smaller first."""
        return sorted((self.one.rows_within(self.other), self.other.rows_within(self.one)))

    def repetition(self) -> Clash | None:
        """Return a clash if the two files share too many lines for it to be chance."""
        (fewer, more), shared = self.in_common_days, self.whole
        is_contained = shared.lines == min(self.one.rows, self.other.rows)
        if shared.lines < 2:
            is_repeat = is_contained and (more == 1 or not (self.one.undated or self.other.undated))
        elif 2 * shared.once < shared.lines:  # What repeats inside a file does between files too.
            is_repeat = shared.lines == fewer and 10 * shared.lines >= 9 * more
        elif self.one.undated or self.other.undated:
            is_repeat = is_contained or 10 * shared.lines >= 9 * more
        else:
            is_repeat = 2 * shared.lines > fewer
        return self._clash(shared) if is_repeat else None

    def rewriting(self) -> Clash | None:
        """Detect the same export with every line worded or dated differently."""
        fewer, more = self.in_common_days
        if 2 * self.whole.lines >= fewer:
            return None
        # Two accounts may have the same few fees. A batch's number tells nothing apart.
        fewest = 8 if self.one.differs_from(self.other) else 3
        # Regular payments come again on other days, but are not most of a file.
        is_shifted = 2 * self.but_time.once > min(self.one.rows, self.other.rows)
        for shared in (self.but_words, self.but_time) if is_shifted else (self.but_words,):
            if shared.once >= fewest and 4 * more <= 5 * shared.once <= 10 * fewer:
                return self._clash(shared)
        return None

    def _clash(self, shared: Shared) -> Clash:
        return Clash(rows=dict(zip(self.contents, shared.rows, strict=True)), lines=shared.lines)


def pairs_with(new: set[str], rows: TypedRows, places: Mapping[str, Place]) -> Iterator[Pair]:
    """Yield each pair of files with matching lines, where at least one file is new."""
    summaries = rows.measured.summaries
    near = sharing_days({content: summaries[content].span for content in places}, new)
    groups = {"whole": list(rows.entity.columns)}
    if rows.time and rows.amounts:
        groups["but_words"] = [rows.time, *rows.amounts]
        groups["but_time"] = [*rows.labels, *rows.amounts]
    if rows.time and rows.labels and rows.entity.may_overlap:
        groups["but_amounts"] = [rows.time, *rows.labels]
    found: dict[tuple[str, str], dict[str, Shared]] = defaultdict(dict)
    files = {content: places[content] for content in sorted(near)}
    for row in rows.query("shared", files, groups=groups, new=sorted(new & near)) if near else ():
        at = row["row_of_one"], row["row_of_other"]
        shared = Shared(int(row["shared"]), int(row["shared_once"]), at)
        found[row["one"], row["other"]][row["agreement"]] = shared
    for (one, other), agreements in sorted(found.items()):
        pair = Pair((one, other), summaries[one], summaries[other], **agreements)
        if pair.in_common_days[0]:
            yield pair


def sharing_days(spans: Mapping[str, tuple[date, date]], new: set[str]) -> set[str]:
    """Return the files that have a day in common with another, where either of the two is new."""

    def counter(contents: Collection[str]) -> Callable[[date, date], int]:
        firsts, lasts = (sorted(spans[content][end] for content in contents) for end in (0, 1))
        return lambda first, last: bisect_right(firsts, last) - bisect_left(lasts, first)

    of_all, of_new = counter(spans), counter(new)
    return {c for c, span in spans.items() if (of_all(*span) > 1 if c in new else of_new(*span))}
