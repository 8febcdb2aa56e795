"""Key Vault's secrets, with the challenge by which its SDK learns how to sign in."""

from tests.standins.azure.identity import require_token
from tests.standins.rest import RefusedError, Reply, RestServer


class Vault(RestServer):
    def __init__(self, certificate, secrets):
        super().__init__(certificate=certificate)
        self.secrets = dict(secrets)
        # A token's audience. As at Azure, the SDK wants the vault's name less its first label.
        self._audience = self.url.replace("127.", "", 1)
        self.route("GET", "/secrets/([0-9A-Za-z-]+)/?", self._secret)

    def refusal(self, error):
        challenge = f'Bearer authorization="{self.url}/made-up", resource="{self._audience}"'
        headers = {"WWW-Authenticate": challenge} if error.status == 401 else {}
        return Reply({"error": {"code": error.code, "message": str(error)}}, error.status, headers)

    def _secret(self, request, name):
        require_token(request, self._audience)
        request.only(required=["api-version"])
        if name not in self.secrets:
            raise RefusedError(
                404, "SecretNotFound", f"A secret with (name/id) {name} was not found"
            )
        return {"id": f"{self.url}/secrets/{name}/1", "value": self.secrets[name], "attributes": {}}
