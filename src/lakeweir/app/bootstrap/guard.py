"""An environment's guard and teardown, on the real services."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from azure.core.credentials import TokenCredential

from lakeweir.adapters.azure.cost import CostManagement
from lakeweir.adapters.azure.resources import ResourceManager
from lakeweir.adapters.azure.retail_prices import RetailPrices
from lakeweir.adapters.azure.second_line import NotesInLake
from lakeweir.adapters.databricks.compute.inventory import DatabricksComputeApi
from lakeweir.adapters.databricks.sign_in import workspace_client
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.guard.enforcement.teardown import Teardown
from lakeweir.guard.generation import Generation
from lakeweir.guard.storage import InLake
from lakeweir.guard.watch import Guard
from lakeweir.outputs.alerts.post import Post
from lakeweir.outputs.alerts.routes import Route

# A tick makes dozens of calls, and the next one comes in five minutes anyway.
_RETRY_SECONDS = 10


@dataclass(frozen=True)
class Guarding:
    environment: CloudEnvironment
    credential: TokenCredential
    routes: Sequence[Route]

    @property
    def guard(self) -> Guard:
        environment = self.environment
        feed = CostManagement(self.credential, *self._subscription)
        given = environment.require_policy(), InLake(environment.lake), feed, self._resources
        prices = RetailPrices(url) if (url := environment.settings.prices_url) else None
        second_line = NotesInLake(environment.lake, environment.clock)
        return Guard(
            *given, self._compute_api_of, self.post, environment.clock, prices, second_line
        )

    @property
    def teardown(self) -> Teardown:
        environment = self.environment
        given = environment.require_policy(), InLake(environment.lake), self._resources
        return Teardown(*given, self._compute_api_of, self.post, environment.clock)

    @property
    def post(self) -> Post:
        return Post(self.routes, self.environment.clock)

    @property
    def _subscription(self) -> tuple[str, str]:
        return str(self.environment.settings.subscription), self.environment.settings.management

    @cached_property
    def _resources(self) -> ResourceManager:
        return ResourceManager(self.credential, *self._subscription)

    def _compute_api_of(self, generation: Generation) -> DatabricksComputeApi:
        url = generation.workspace_url
        return DatabricksComputeApi(
            cache(lambda: workspace_client(url, self.credential, _RETRY_SECONDS))
        )
