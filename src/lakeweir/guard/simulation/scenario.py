"""Scenario files for the simulation: what runs, and what goes wrong."""

from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from lakeweir.core.errors import ConfigError, UsageError, suggest
from lakeweir.guard.estimate.hourly_cost import DBUS_PER_HOUR
from lakeweir.guard.simulation.price_list import REGIONS
from lakeweir.project.parsing import AnyCase, Declared, Document, Time, in_utc
from lakeweir.project.settings.budget import Amount, Currency, Rate
from lakeweir.project.settings.environments import Batching

BUILT_IN = Path(__file__).with_name("scenarios")
SIZES = tuple(DBUS_PER_HOUR)

Day = Annotated[float, Field(ge=1, le=1000)]
"""A day of the scenario. Day 1 begins at `start`, and 1.5 is twelve hours later."""
_KINDS_WITH = {
    "size": ("warehouse",),
    "idle_minutes": ("warehouse",),
    "admin": ("warehouse", "notebook", "app"),
    "dbus_per_hour": ("job", "notebook", "app", "serving"),
    "sql_percent": ("notebook",),
}
Length = Annotated[float, Field(gt=0, le=1000)]


def _size(text: str) -> str:
    if size := next((each for each in SIZES if each.lower() == text.lower()), None):
        return size
    raise ValueError(f"{text!r} is no size of a warehouse; {suggest(text, SIZES)}")


def _region(text: str) -> str:
    if (region := text.lower().replace(" ", "")) in REGIONS:
        return region
    raise ValueError(f"the simulation has no prices for {text!r}; {suggest(text, REGIONS)}")


class Workload(Declared):
    """Compute that a simulated user runs on a schedule, and restarts if it is stopped."""

    kind: AnyCase[Literal["warehouse", "job", "notebook", "app", "serving"]]
    name: str | None = None
    size: Annotated[str, AfterValidator(_size)] = SIZES[0]
    from_day: Day = 1
    days: Length | None = None
    hours_per_day: Annotated[float, Field(gt=0, le=24)]
    times_per_day: Annotated[int, Field(ge=1, le=288)] = 1
    idle_minutes: Annotated[int, Field(ge=1, le=1440)] | None = None
    """How long a warehouse idles before it stops itself. Without it, its user stops it."""
    admin: bool = False
    """True if its user is a workspace admin, whom the guard cannot lock out."""
    dbus_per_hour: Annotated[float, Field(gt=0, le=10_000)] | None = None
    sql_percent: Annotated[float, Field(ge=0, le=100)] = 50
    """The share of each half hour that a notebook queries. The rest is Python, which is unseen."""

    @model_validator(mode="after")
    def _has_only_its_own_keys(self) -> Self:
        for key, kinds in _KINDS_WITH.items():
            if key in self.model_fields_set and self.kind not in kinds:
                raise ValueError(f"`{key}` is only for {', '.join(kinds)}")
        return self


class Deliveries(Declared):
    """Deliveries that come all day. The launcher starts the pipeline for them at its own pace."""

    batch_minutes: Annotated[int, Field(ge=0, le=10_000)] = Batching().minutes
    run_minutes: Annotated[float, Field(gt=0, le=600)] = 10
    """The fixed length of a run, however little it loads."""
    minutes_per_day: Annotated[float, Field(ge=0, le=600)] = 0
    """The minutes that each day's worth of deliveries adds to a run."""
    size: Annotated[str, AfterValidator(_size)] = SIZES[0]


class Outage(Declared):
    of: AnyCase[Literal["cost_api", "price_api", "workspace_api", "guard", "mail"]]
    from_day: Day
    days: Length


class Resume(Declared):
    on_day: Day
    budget: Amount | None = None
    until: date | None = None


class Scenario(Declared):
    about: str = ""
    start: Annotated[Time, AfterValidator(lambda moment: in_utc(moment, "UTC"))]
    days: Annotated[int, Field(ge=1, le=400)]
    bill_lag_hours: Annotated[float, Field(ge=0, le=720)] = 24
    fixed_per_day: Rate = Decimal("0.10")
    nat_per_day: Rate = Decimal(0)
    trial_days: PositiveInt | None = None
    upgraded_on_day: Day | None = None
    teardown: bool = False
    rates_low_percent: Annotated[float, Field(ge=-100, lt=100)] = 0
    """By what percentage the guard's rates are below the true prices."""
    rerated_percent: Annotated[float, Field(ge=0, le=100)] = 0
    """By what percentage, either way, a day's bill may be wrong until it is settled."""
    seed: int = 0
    region: Annotated[str, AfterValidator(_region)] = "eastus"
    bill_currency: Currency | None = None
    deliveries: Deliveries | None = None
    workloads: tuple[Workload, ...] = ()
    outages: tuple[Outage, ...] = ()
    resumes: tuple[Resume, ...] = ()

    @model_validator(mode="after")
    def _upgrades_a_trial(self) -> Self:
        if self.upgraded_on_day and not self.trial_days:
            raise ValueError("`upgraded_on_day` needs `trial_days`")
        return self


def built_in() -> dict[str, Path]:
    return {file.stem: file for file in sorted(BUILT_IN.glob("*.yml"))}


def load_scenario(name: str) -> Scenario:
    """Load a scenario from a file, or else a built-in one by its name."""
    file = Path(name)
    if not file.is_file():
        file = built_in().get(name.lower().replace("_", "-").replace(" ", "-"), file)
    if not file.is_file():
        raise UsageError(f"No file or built-in scenario {name!r}; {suggest(name, built_in())}")
    document = Document.read(file, file.parent)
    scenario = None if document.data is None else document.validate(Scenario, document.data)
    if scenario is None or document.problems:
        raise ConfigError(document.problems)
    return scenario
