"""The models of `weir.yml` and its environments. Their docstrings are the settings reference."""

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
from lakeweir.project.settings.reporting_currency import ReportingCurrency
from lakeweir.project.settings.senders import Sender, SenderName, identity_faults

_MANAGEMENT, _PRICES = "https://management.azure.com", "https://prices.azure.com"
_NEEDED_BY_A_BUDGET = {
    "recipients": "who is told of alerts and of a kill",
    "subscription": "where its bill is read",
}


class DuckDBSettings(Declared):
    """Limits on the local engine."""

    memory_limit: Annotated[str, Field(pattern=r"^[0-9.]+ ?[MG]i?B$")] = "2500MB"
    """Past this limit, a run spills to disk."""
    threads: PositiveInt | None = None
    """By default, one for each core."""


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
    """An SMTP server that accepts STARTTLS."""

    host: str
    """The server's name."""
    port: PositiveInt = 587
    """The server's port."""
    sender: Address
    """The From address."""
    user: str | None = None
    """The login. Its password comes from WEIR_SMTP_PASSWORD."""


class Batching(Declared):
    """When a run starts in Azure, and how much it loads."""

    rows: PositiveInt = 5_000_000
    """A run starts once this many rows are waiting."""
    minutes: NonNegativeInt = 240
    """A run starts once a delivery or decision has waited this long."""
    max_rows: PositiveInt = 50_000_000
    """The most that one run loads. A single larger delivery still loads whole."""
    attempts: PositiveInt = 3
    """After this many failed runs in a row, loading stops and an alert goes out."""


class Environment(Declared):
    """One place where the project runs: `local`, or a deployment in Azure."""

    storage: Annotated[str, AfterValidator(_blob_url)] | None = None
    """The lake's storage account: its name, or its https:// Blob address."""
    recipients: OneOrMore[Address] = ()
    """The mail addresses that get alerts. A budget needs them."""
    mail: Mail | None = None
    """The mail server."""
    channels: dict[Name, Channel] = Field(default_factory=dict)
    """Where alerts go."""
    senders: dict[SenderName, Sender] = Field(default_factory=dict)
    """Who may deliver what."""
    batch: Batching = Batching()
    """When runs start."""
    function_megabytes: PositiveInt = 4096
    """The largest delivery that a Function verifies. The job verifies larger ones."""
    export: bool = True
    """Whether the job writes Gold to the `export` container."""
    real_data: bool = True
    """If false, only generated and masked data is accepted."""
    trial: bool = False
    """Asks for a trial workspace, whose DBUs are free for 14 days."""
    teardown: bool = False
    """Lets the guard and `weir teardown` delete the workspace."""
    budget: DeclaredBudget = DeclaredBudget()
    """Overrides any key of the project's budget."""
    subscription: Annotated[str, AfterValidator(_subscription_id)] | None = None
    """The id of the Azure subscription. A budget needs it."""
    region: Annotated[str, AfterValidator(_region)] | None = None
    """The Azure region, such as `uksouth`."""
    resource_groups: OneOrMore[str] = ()
    """Other resource groups whose bill counts against the budget."""
    management: Host = _MANAGEMENT
    """The address of Azure Resource Manager."""
    prices: Host | None = None
    """The price list's address. By default Azure's, or none with another `management`."""
    pulls: dict[Name, Duration] = Field(default_factory=dict)
    """How often to pull each source, such as `payments_api: 1h`."""
    vault: Host | None = None
    """The address of a Key Vault to use in place of the environment's own."""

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
        """The declared channels, plus one for `recipients` unless a channel already mails them."""
        is_routed = any(each.type == MAIL and not each.to for each in self.channels.values())
        if self.mail and self.recipients and not is_routed:
            return {MAIL: Channel(type=MAIL)} | self.channels
        return self.channels

    @property
    def vault_url(self) -> str:
        return self.vault or f"https://{self.names.key_vault}.vault.azure.net"

    @property
    def prices_url(self) -> str | None:
        """The price list's address. Azure's public list does not apply to another cloud."""
        return self.prices or (_PRICES if self.management.rstrip("/") == _MANAGEMENT else None)

    @property
    def names(self) -> Names:
        return Names.of(str(self.storage))


class Generate(Declared):
    """What `weir generate` produces."""

    start: date
    """The first day of data."""
    shares: Annotated[dict[Name, Annotated[Decimal, Field(gt=0)]], Field(min_length=1)]
    """The weight of each generator in `generators/`, by which `--rows` is divided."""


class Settings(Declared):
    """The settings of a project."""

    name: Annotated[str, Field(min_length=1)]
    """The project's name."""
    timezone: TimeZone = "UTC"
    """The zone of business days, and of times that have no offset."""
    duckdb: DuckDBSettings = DuckDBSettings()
    """Memory and threads."""
    holidays: OneOrMore[date] = ()
    """Days that do not count as business days."""
    reconcile_every_days: Annotated[int, Field(ge=0, le=3660)] = 7
    """How often a run checks every table in full. 0 means on every run."""
    money_on_one_fact: bool = False
    """Requires each money column to be on exactly one Gold fact."""
    reporting_currency: ReportingCurrency | None = None
    """The currency that Gold converts to."""
    catalog_complete: bool = False
    """Makes `weir check` fail on a table or column that the catalog does not describe."""
    generate: Generate | None = None
    """Synthetic data."""
    budget: DeclaredBudget = DeclaredBudget()
    """The budget of each environment."""
    environments: dict[str, Environment] = Field(default_factory=dict)
    """Where the project runs."""

    def environment(self, name: str) -> Environment:
        if name not in self.environments:
            hint = suggest(name, [LOCAL, *self.environments])
            raise UsageError(f"No environment {name!r} in weir.yml; {hint}")
        return self.environments[name]

    def cloud(self, name: str) -> Environment:
        """Return the named environment, or raise `UsageError` if it has no lake in Azure."""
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
        """Yield the errors that show only when environments and budgets are read together."""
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
