"""`weir.yml`."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Annotated, Self
from uuid import UUID

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, model_validator

from lakeweir.core.errors import UsageError, suggest
from lakeweir.project.layout import LOCAL
from lakeweir.project.parsing.schema import Declared, OneOrMore, Place, TimeZone
from lakeweir.project.pulls.parts import Duration
from lakeweir.project.rules.entities import Name
from lakeweir.project.settings.budget import Budget, DeclaredBudget
from lakeweir.project.settings.channels import MAIL, Address, Channel
from lakeweir.project.settings.names import Names
from lakeweir.project.settings.senders import Sender, SenderName, identity_faults

_MANAGEMENT, _PRICES = "https://management.azure.com", "https://prices.azure.com"
_NEEDED_BY_A_BUDGET = {
    "recipients": "who is told of alerts and of a kill",
    "subscription": "where its bill is read",
}


class DuckDBSettings(Declared):
    """Past `memory_limit` the engine spills to disk."""

    memory_limit: Annotated[str, Field(pattern=r"^[0-9.]+ ?[MG]i?B$")] = "2500MB"
    threads: PositiveInt | None = None


def _blob_url(storage: str) -> str:
    if re.fullmatch("[a-z0-9]{3,24}", storage):
        return f"https://{storage}.blob.core.windows.net"
    if not re.fullmatch(r"https://[^\s?#@]+", storage):
        raise ValueError(
            "expected a storage account's name, or its https:// Blob address with no key or token"
        )
    return storage.rstrip("/")


def _subscription_id(text: str) -> str:
    try:
        return str(UUID(text))
    except ValueError:
        raise ValueError(f"expected the id that `az account show` gives, found {text!r}") from None


def _region(text: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9]+", name := text.lower().replace(" ", "")):
        raise ValueError(f"expected an Azure region such as uksouth, found {text!r}")
    return name


Host = Annotated[str, Field(pattern=r"^https://[^\s/?#@]+/?$")]


class Mail(Declared):
    """The password is no setting: it comes from WEIR_SMTP_PASSWORD."""

    host: str
    port: PositiveInt = 587
    sender: Address
    user: str | None = None


class Batching(Declared):
    """Every job start costs money, so deliveries wait until there are enough or they are old."""

    rows: PositiveInt = 5_000_000
    minutes: NonNegativeInt = 240
    max_rows: PositiveInt = 50_000_000
    attempts: PositiveInt = 3


class Environment(Declared):
    storage: Annotated[str, AfterValidator(_blob_url)] | None = None
    recipients: OneOrMore[Address] = ()
    mail: Mail | None = None
    channels: dict[Name, Channel] = Field(default_factory=dict)
    senders: dict[SenderName, Sender] = Field(default_factory=dict)
    batch: Batching = Batching()
    function_megabytes: PositiveInt = 4096
    """The largest delivery that a Function verifies. The job verifies larger ones."""
    export: bool = True
    real_data: bool = True
    """If false, a delivery needs the fingerprint that generated and masked data carry."""
    trial: bool = False
    teardown: bool = False
    budget: DeclaredBudget = DeclaredBudget()
    """Overrides any key of the project's."""
    subscription: Annotated[str, AfterValidator(_subscription_id)] | None = None
    region: Annotated[str, AfterValidator(_region)] | None = None
    resource_groups: OneOrMore[str] = ()
    """Whose bill counts, beside Terraform's and those that the generation record names."""
    management: Host = _MANAGEMENT
    prices: Host | None = None
    pulls: dict[Name, Duration] = Field(default_factory=dict)
    """The sources that the timer pulls, and how often, such as `payments_api: 1h`."""
    vault: Host | None = None
    """The Key Vault with the secrets, if it is not the one that Terraform makes."""

    @model_validator(mode="after")
    def _mail_goes_somewhere(self) -> Self:
        by_mail = [channel for channel in self.channels.values() if channel.type == MAIL]
        if by_mail and not self.mail:
            raise ValueError("a channel of type mail needs `mail`, the server")
        if self.mail and not (self.recipients or (by_mail and all(each.to for each in by_mail))):
            raise ValueError("`mail` needs `recipients`")
        if (named := self.channels.get(MAIL)) and (named.type != MAIL or named.to):
            raise ValueError("the channel named mail is that of `recipients`; choose another name")
        return self

    @model_validator(mode="after")
    def _pulled_data_is_real(self) -> Self:
        if self.pulls and not self.real_data:
            raise ValueError("`pulls` would bring real data, which `real_data: false` refuses")
        return self

    @property
    def all_channels(self) -> dict[str, Channel]:
        """The recipients get every alert, unless a channel says which."""
        is_routed = any(each.type == MAIL and not each.to for each in self.channels.values())
        if self.mail and self.recipients and not is_routed:
            return {MAIL: Channel(type=MAIL)} | self.channels
        return self.channels

    @property
    def vault_url(self) -> str:
        return self.vault or f"https://{self.names.key_vault}.vault.azure.net"

    @property
    def prices_url(self) -> str | None:
        """The public list says nothing of another cloud."""
        return self.prices or (_PRICES if self.management.rstrip("/") == _MANAGEMENT else None)

    @property
    def names(self) -> Names:
        return Names.of(str(self.storage))


class Generate(Declared):
    start: date
    shares: Annotated[dict[Name, Annotated[Decimal, Field(gt=0)]], Field(min_length=1)]
    """Each generator in `generators/`, and its weight in the rows asked for."""


class Settings(Declared):
    name: Annotated[str, Field(min_length=1)]
    timezone: TimeZone = "UTC"
    duckdb: DuckDBSettings = DuckDBSettings()
    holidays: OneOrMore[date] = ()
    reconcile_every_days: Annotated[int, Field(ge=0, le=3660)] = 7
    money_on_one_fact: bool = False
    catalog_complete: bool = False
    """Makes `weir check` fail on a table or column that the catalog does not describe."""
    generate: Generate | None = None
    budget: DeclaredBudget = DeclaredBudget()
    environments: dict[str, Environment] = Field(default_factory=dict)

    def environment(self, name: str) -> Environment:
        if name not in self.environments:
            hint = suggest(name, [LOCAL, *self.environments])
            raise UsageError(f"No environment {name!r} in weir.yml; {hint}")
        return self.environments[name]

    def cloud(self, name: str) -> Environment:
        """An environment that has a lake in Azure."""
        if not self.environment(name).storage:
            raise UsageError(
                f"Name the storage account, as environments.{name}.storage in weir.yml."
            )
        return self.environments[name]

    def senders_of(self, name: str) -> dict[str, Sender]:
        return self.environments[name].senders if name in self.environments else {}

    def budget_of(self, name: str) -> Budget | None:
        declared = self.budget
        if name in self.environments:
            declared = declared.overridden_by(self.environments[name].budget)
        return None if declared == DeclaredBudget() else Budget.of(declared)

    @property
    def budgets(self) -> dict[str, Budget]:
        names = (name for name in self.environments if name != LOCAL)
        return {name: budget for name in names if (budget := self.budget_of(name))}

    def faults(self) -> Iterator[tuple[Place, str]]:
        """What makes no sense once each environment has its budget."""
        lakes: dict[str, str] = {}
        for name, environment in (self.environments or {LOCAL: Environment()}).items():
            place = ("environments", name)
            if environment.storage and lakes.setdefault(environment.storage, name) != name:
                other = lakes[environment.storage]
                yield (*place, "storage"), f"is {other}'s too, and each needs a lake of its own"
            for at, why in identity_faults(environment.senders, in_azure=bool(environment.storage)):
                yield (*place, "senders", *at), why
            try:
                budget = self.budget_of(name)
            except ValueError as error:
                is_own = environment.budget.model_fields_set
                yield (*place, "budget") if is_own else ("budget",), str(error)
                continue
            if environment.storage and budget:
                for key, why in _NEEDED_BY_A_BUDGET.items():
                    if not getattr(environment, key):
                        yield place, f"has a budget, so give `{key}`: {why}"
            elif environment.storage and environment.teardown:
                yield (*place, "teardown"), "is the spend guard's work, so give a `budget`"
