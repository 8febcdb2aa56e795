"""Opening hours. Britain and Ireland keep the same time."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import numpy as np

from ..kit import Ints

MINUTE, HOUR = 60, 3600
NEVER = 2**33
"""Later than anything that happens."""

# In seconds from opening, at eight.
HANDOVER, CLOSING = 7 * HOUR, 15 * HOUR + 30 * MINUTE

# Each half hour's share of the slips: a peak for afternoon racing, and one for evening football.
_RHYTHM = np.interp(np.arange(31), [0, 6, 13, 19, 23, 30], [1, 4, 10, 5, 7, 1])


def opening(day: date) -> int:
    """In seconds since 1970, like every time here."""
    return int(datetime.combine(day, time(8), ZoneInfo("Europe/London")).timestamp())


def arrivals(rng: np.random.Generator, day: date, count: int) -> Ints:
    """When customers come to the counter, in order."""
    half_hour = rng.choice(len(_RHYTHM), count, p=_RHYTHM / _RHYTHM.sum())
    return np.sort(opening(day) + half_hour * 30 * MINUTE + rng.integers(0, 30 * MINUTE, count))


def shift_at(day: date, moment: Ints) -> Ints:
    """0 for the early shift, and 1 for the late one."""
    return (moment >= opening(day) + HANDOVER).astype(np.int64)


def shift_id(day: date, shift: Ints) -> Ints:
    """As the tills print it: 202606091 and 202606092."""
    return int(f"{day:%Y%m%d}") * 10 + shift + 1
