"""The adapters that manage Azure and Databricks resources, for the guard and for deployments."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

from azure.core.credentials import TokenCredential

from lakeweir.adapters.azure.cost import CostManagement
from lakeweir.adapters.azure.resources import ResourceManager
from lakeweir.adapters.azure.retail_prices import RetailPrices
from lakeweir.adapters.azure.second_line import NotesInLake
from lakeweir.adapters.azure.subscription import Subscription, object_id
from lakeweir.adapters.databricks.administration import Administration
from lakeweir.adapters.databricks.compute.inventory import DatabricksComputeApi
from lakeweir.adapters.databricks.metastore import UnityCatalog
from lakeweir.adapters.databricks.sign_in import workspace_client
from lakeweir.cloud.deploy import Azure
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.guard.enforcement import Teardown
from lakeweir.guard.generation import Generation
from lakeweir.guard.storage import InLake
from lakeweir.guard.watch import Guard
from lakeweir.outputs.alerts import Post, Route
from lakeweir.project.settings.environments import Environment

# A tick makes dozens of calls, and the next one comes in five minutes anyway.
_BRIEF_RETRY_SECONDS = 10


def open_azure(settings: Environment, credential: TokenCredential, *, is_patient: bool) -> Azure:
    """Build an environment's Azure services. Unless `is_patient`, workspace retries are brief."""
    given, seconds = (
        _subscription(settings, credential),
        None if is_patient else _BRIEF_RETRY_SECONDS,
    )
    return Azure(
        settings,
        partial(object_id, credential),
        Subscription(*given),
        ResourceManager(*given),
        CostManagement(*given),
        _price_list(settings),
        lambda url, id_: Administration(workspace_client(url, credential, seconds, id_)),
        lambda url: UnityCatalog(workspace_client(url, credential, seconds)),
    )


@dataclass(frozen=True)
class Guarding:
    """Builds an environment's guard and its teardown."""

    environment: CloudEnvironment
    credential: TokenCredential
    routes: Sequence[Route]

    @property
    def guard(self) -> Guard:
        environment, clock = self.environment, self.environment.clock
        feed = CostManagement(*_subscription(environment.settings, self.credential))
        given = environment.require_policy(), InLake(environment.lake), feed, self._resources
        prices, notes = _price_list(environment.settings), NotesInLake(environment.lake, clock)
        return Guard(*given, self._compute_api_of, Post(self.routes, clock), clock, prices, notes)

    @property
    def teardown(self) -> Teardown:
        environment, clock = self.environment, self.environment.clock
        given = environment.require_policy(), InLake(environment.lake), self._resources
        return Teardown(*given, self._compute_api_of, Post(self.routes, clock), clock)

    @cached_property
    def _resources(self) -> ResourceManager:
        return ResourceManager(*_subscription(self.environment.settings, self.credential))

    def _compute_api_of(self, generation: Generation) -> DatabricksComputeApi:
        given = generation.workspace_url, self.credential, _BRIEF_RETRY_SECONDS
        return DatabricksComputeApi(cache(lambda: workspace_client(*given)))


def _subscription(
    settings: Environment, credential: TokenCredential
) -> tuple[TokenCredential, str, str]:
    return credential, str(settings.subscription), settings.management


def _price_list(settings: Environment) -> RetailPrices | None:
    return RetailPrices(url) if (url := settings.prices_url) else None
