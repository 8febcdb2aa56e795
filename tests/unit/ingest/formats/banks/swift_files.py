"""Balanced MT940 and BAI2 files of any length, and what a reader makes of such files."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import chunks, read

_PER_DAY = 1_000


def _days(entries):
    """Each day with its opening and closing balance, and its entries' numbers and cents."""
    balance = 1_000_000
    for start in range(0, max(entries, 1), _PER_DAY):
        numbers = range(start, min(start + _PER_DAY, entries))
        lines = [(n, (100 + n * 7_919 % 90_000) * (-1 if n % 2 else 1)) for n in numbers]
        opening, balance = balance, balance + sum(cents for _, cents in lines)
        day = date(2020, 1, 1) + timedelta(days=start // _PER_DAY)
        yield f"{day:%y%m%d}", opening, balance, lines


def _swift(cents, between=""):
    return f"{'CD'[cents < 0]}{between}{abs(cents) // 100},{abs(cents) % 100:02}"


def mt940(entries: int) -> bytes:
    lines = []
    for number, (day, opening, closing, moves) in enumerate(_days(entries), start=1):
        lines += [f":20:S{day}", ":25:DE00100000000000000001", f":28C:{number}/1"]
        lines.append(f":60F:{_swift(opening, f'{day}EUR')}")
        for n, cents in moves:
            lines.append(f":61:{day}{day[2:]}{_swift(cents)}NTRFNONREF//B{n}")
            lines.append(f":86:166?00TRANSFER?20EREF+E{n}?21SVWZ+Invoice {n}")
            lines.append(f"?31DE00200000000000000002?32Customer {n % 500}")
        lines += [f":62F:{_swift(closing, f'{day}EUR')}", "-"]
    return "".join(f"{line}\r\n" for line in lines).encode()


def bai2(entries: int) -> bytes:
    lines, total, groups = ["01,BANK,FIRM,260101,0800,1,,,2/"], 0, 0
    for day, opening, closing, moves in _days(entries):
        lines += [f"02,FIRM,BANK,1,{day},,USD,2/", f"03,9001,USD,010,{opening},,,015,{closing},,/"]
        for n, cents in moves:
            lines.append(f"16,{475 if cents < 0 else 165},{abs(cents)},Z,B{n},E{n},Invoice {n}")
            lines.append(f"88,Customer {n % 500}")
        control = opening + closing + sum(abs(cents) for _, cents in moves)
        lines += [f"49,{control},{2 * len(moves) + 2}/", f"98,{control},1,{2 * len(moves) + 4}/"]
        total, groups = total + control, groups + 1
    lines.append(f"99,{total},{groups},{len(lines) + 1}/")
    return "".join(f"{line}\r\n" for line in lines).encode()


def entries_in(content, name="a.txt", **options):
    return list(read(content, name, **options).values())


def amounts_in(content, **options):
    """Of a file that nothing holds."""
    assert holds_on(content, **options) == []
    return [entry["amount"] for entry in entries_in(content, **options)]


def holds_on(content, **options):
    found = chunks(content, "a.txt", **options)
    return [f"{hold.cause} {hold.detail}" for chunk in found for hold in chunk.holds]


def notes_on(content):
    return [(note.kind, note.text) for each in chunks(content) for note in each.skipped_rows]


def green_total(content, name):
    """None where the file is refused or held."""
    try:
        found = chunks(content, name)
    except UnreadableError:
        return None
    if any(chunk.holds for chunk in found):
        return None
    return sum(Decimal(text) for chunk in found for text in chunk.rows["amount"].to_pylist())


def mutations(content, count):
    """Below the first two lines, which say what format it is. The same on every run."""
    random, lines = Random(7), content.splitlines(keepends=True)
    start = len(lines[0] + lines[1])
    yield from (content[:end] for end in range(start, len(content)))
    for at in range(2, len(lines)):
        yield b"".join(lines[:at] + lines[at + 1 :])
        yield b"".join(lines[: at + 1] + lines[at:])
    for _ in range(count):
        at, put = random.randrange(start, len(content)), random.choice(b"0149CDRE,./:-? \n\xff")
        yield (
            content[:at] + bytes([put] * random.randrange(2)) + content[at + random.randrange(2) :]
        )
