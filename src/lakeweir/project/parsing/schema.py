"""The base model and shared types of the YAML files, and plain messages for their errors."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Annotated, Any, TypeVar, get_args, get_origin
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    ValidationError,
    model_validator,
)
from pydantic_core import CoreSchema
from pydantic_core.core_schema import no_info_before_validator_function, union_schema

from lakeweir.core.errors import suggest
from lakeweir.core.records import Deferred

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value in a YAML file."""
Fault = tuple[Place, str]
Faults = Iterator[Fault]
T = TypeVar("T")
D = TypeVar("D", bound=date)
_FIRST_YEAR, _LAST_YEAR = 1900, 2199


class Declared(Deferred):
    """The base model for sections of the YAML files. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, given: object) -> object:
        """Drop empty keys, such as `checks:` once everything under it is commented out."""
        if not isinstance(given, dict):
            return given
        known = {field.alias or name for name, field in cls.model_fields.items()}
        return {key: value for key, value in given.items() if value is not None or key not in known}


@dataclass(frozen=True)
class Shorthand:
    """Lets text stand for one key of a model, as `fee: money` does for `fee: {type: money}`."""

    key: str

    def __get_pydantic_core_schema__(self, model: Any, build: GetCoreSchemaHandler) -> CoreSchema:
        in_full = build(model)
        alone = build.generate_schema(model.model_fields[self.key].rebuild_annotation())
        return no_info_before_validator_function(
            self._in_full, in_full, json_schema_input_schema=union_schema([alone, in_full])
        )

    def _in_full(self, value: object) -> object:
        return {self.key: value} if isinstance(value, str) else value


def either(first: str, second: str, message: str) -> Any:
    """Return a validator which requires that a model has one of two keys, and not both."""

    def check(model: BaseModel) -> BaseModel:
        if (getattr(model, first) is None) == (getattr(model, second) is None):
            raise ValueError(message)
        return model

    return model_validator(mode="after")(check)


def listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _lowered(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _known_zone(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones() - {"localtime"}}
    if name.lower() not in zones:
        raise ValueError(f"{name!r} is not a time zone; use an IANA name such as Europe/London")
    return zones[name.lower()]


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError) as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from None
    return text


def read_time(value: object) -> datetime:
    """Parse an ISO time. Pydantic alone would read 20260609 as seconds since 1970."""
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError(f"expected a time such as 2026-06-09T00:00:00Z, found {value!r}") from None
    return _of_our_era(moment)


def _of_our_era(day: D) -> D:
    # Year 1 and year 9999 stand for "unknown" and "never". No schedule can count from those.
    if not _FIRST_YEAR <= day.year <= _LAST_YEAR:
        raise ValueError(f"expected a year from {_FIRST_YEAR} to {_LAST_YEAR}, found {day.year}")
    return day


OneOrMore = Annotated[tuple[T, ...], BeforeValidator(listed)]
AnyCase = Annotated[T, BeforeValidator(_lowered)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(_pattern)]
Time = Annotated[datetime, BeforeValidator(read_time)]
Day = Annotated[date, AfterValidator(_of_our_era)]
TimeZone = Annotated[str, AfterValidator(_known_zone)]


def in_utc(moment: datetime, zone: str) -> datetime:
    """Convert a time to UTC. One without an offset is read in the zone, unless it is ambiguous."""
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=ZoneInfo(zone))
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise ValueError(
                f"the clocks change at {moment:%Y-%m-%d %H:%M} in {zone}; add an offset"
            )
    return moment.astimezone(UTC)


def explain(error: ValidationError, model: type[BaseModel]) -> Faults:
    for fault in error.errors():
        place: Place = tuple(step for step in fault["loc"] if step != "[key]")
        found = fault["input"]
        match fault["type"]:
            case "extra_forbidden":
                yield place, f"unknown key; {suggest(str(place[-1]), _keys(model, place[:-1]))}"
            case "missing":
                yield place, "is required"
            case "value_error":
                yield place, fault["msg"].removeprefix("Value error, ")
            case "model_type" | "dict_type":
                yield place, f"expected `key: value` pairs, found {_shown(found)}"
            case "tuple_type":
                yield place, f"expected a list, found {_shown(found)}"
            case "too_short" if found:
                pass  # Its items were refused, and have their own messages.
            case _:
                yield place, f"{fault['msg'].removeprefix('Input ')}; found {_shown(found)}"


def dotted(place: Place) -> str:
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in place).lstrip(".")


def _shown(value: object) -> str:
    return "nothing" if value is None else repr(value)[:80]


def _keys(annotation: Any, place: Place) -> list[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {f.alias or name: f.annotation for name, f in annotation.model_fields.items()}
        return _keys(fields.get(str(place[0])), place[1:]) if place else list(fields)
    inside = place[1:] if get_origin(annotation) in (dict, tuple) else place
    return [key for part in get_args(annotation) for key in _keys(part, inside)]
