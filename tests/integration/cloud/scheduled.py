"""An environment that pulls its payments every hour, with a token from its vault."""

import os
from contextlib import closing, contextmanager
from unittest.mock import patch

from tests.integration.pull.pulling import payments, rules_with
from tests.standins.api import SECRETS, Api
from tests.standins.azure.vault import Vault


@contextmanager
def hourly_pull(cloud, certificate):
    with (
        closing(Api()) as api,
        closing(Vault(certificate, {"api-token": SECRETS["API_TOKEN"]})) as vault,
        patch.dict(os.environ, no_proxy="127.0.0.1"),
    ):
        pull = api.serve("/p", payments("ab"), auth="token", changed="at")
        cloud.write("rules/rules.yml", rules_with(pull))
        cloud.configure(pulls={"shop": "1h"}, vault=vault.url)
        yield api, vault
