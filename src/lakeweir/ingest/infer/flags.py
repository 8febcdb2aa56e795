"""Check the flags of `weir source add`, before the file is read."""

import re
from collections.abc import Iterable

from pydantic import TypeAdapter, ValidationError

from lakeweir.core.errors import UsageError
from lakeweir.ingest.infer.amounts.questions import FORMULA, WORDS_OF_A_COLUMN
from lakeweir.ingest.infer.currencies import CODE
from lakeweir.ingest.infer.times import OFFSET
from lakeweir.project.parsing import explain
from lakeweir.project.rules.entities import Name
from lakeweir.project.rules.file_options import FileOptions


def entity_name(name: str) -> str:
    try:
        return TypeAdapter(Name).validate_python(name)
    except ValidationError as error:
        raise UsageError(f"ENTITY: {next(explain(error, FileOptions))[1]}") from None


def file_options(**flags: object) -> dict[str, object]:
    given = {option: value for option, value in flags.items() if value}
    try:
        FileOptions.model_validate(given)
    except ValidationError as error:
        faults = explain(error, FileOptions)
        lines = (f"--{str(place[0]).replace('_', '-')}: {why}" for place, why in faults)
        raise UsageError("\n".join(lines)) from None
    return given


def answers(
    currency: str | None,
    minor_units: bool | None,
    zones: Iterable[str],
    amount: str | None,
    money_out: str | None,
    leave_out: str | None,
) -> dict[str, str]:
    """Validate the flags and return them as `Interview` answers, keyed by question topic."""
    given = {}
    for topic, said, pattern, example in (
        ("currency", currency, CODE, "a code such as GBP"),
        ("amount", amount, FORMULA, "a column, IN-OUT, QUANTITY*PRICE or none"),
        ("money_out", money_out, WORDS_OF_A_COLUMN, "COLUMN=WORD or none"),
        ("leave_out", leave_out, WORDS_OF_A_COLUMN, "COLUMN=WORD or none"),
    ):
        if said is not None:
            if not re.fullmatch(pattern, said, re.IGNORECASE):
                raise UsageError(f"--{topic.replace('_', '-')}: expected {example}, found {said!r}")
            given[topic] = said
    if minor_units is not None:
        given["minor_units"] = "yes" if minor_units else "no"
    for zone in zones:
        if not (found := re.fullmatch(f"([A-Za-z]{{1,6}})=({OFFSET})", zone)):
            raise UsageError(f"--zone: expected a pair such as CST=-06:00, found {zone!r}")
        given[f"zone {found[1].upper()}"] = found[2]
    return given
