"""Dates for budgets, which go by calendar month in UTC. A month is given by its first day."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cache


def month_of(now: datetime) -> date:
    return date(now.year, now.month, 1)


@cache
def month_before(month: date) -> date:
    return (month - timedelta(days=1)).replace(day=1)


@cache
def month_after(month: date) -> date:
    return (month + timedelta(days=31)).replace(day=1)


def last_day_of(month: date) -> date:
    return month_after(month) - timedelta(days=1)


@cache
def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def hours_between(start: datetime, end: datetime) -> Decimal:
    return Decimal(max(0, round((end - start).total_seconds()))) / 3600


def when(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
