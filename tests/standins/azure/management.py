"""Azure's management endpoint, on which both the bill and the resources are served."""

from tests.standins.azure.identity import require_management_token
from tests.standins.rest import RefusedError, Reply, RestServer

SUBSCRIPTION = "11111111-2222-3333-4444-555555555555"


class ManagementServer(RestServer):
    """Clients trust it in `certificate.environment`."""

    def __init__(self, certificate):
        super().__init__(require_management_token, certificate)

    def refusal(self, error):
        return Reply({"error": {"code": error.code, "message": str(error)}}, error.status)


def require_subscription(subscription):
    if subscription != SUBSCRIPTION:
        message = f"The subscription '{subscription}' could not be found."
        raise RefusedError(404, "SubscriptionNotFound", message)
