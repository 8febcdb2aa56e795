"""Runs every check of an environment in Azure. It changes nothing, and starts no compute."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from lakeweir.cloud.deploy.azure import Azure
from lakeweir.cloud.deploy.doctor import subscription
from lakeweir.cloud.deploy.doctor.findings import Finding, examine, failed, passed, unchecked
from lakeweir.cloud.deploy.doctor.roles import check_data_access, check_roles
from lakeweir.cloud.deploy.doctor.tools import examine_tools
from lakeweir.cloud.deploy.doctor.workspace import check_guard, check_metastore, check_second_line
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.ports import Clock, RefusedError
from lakeweir.outputs.alerts import SmtpServer
from lakeweir.project.settings.environments import Environment, Settings
from lakeweir.reconcile.results import Verdict

_NEEDED = {
    "subscription": "the id that `az account show` gives",
    "region": "an Azure region, such as uksouth",
    "storage": "a name for the lake that nobody else in Azure has",
    "recipients": "the addresses that get alerts",
}


@dataclass(frozen=True)
class Doctor:
    project: Settings
    name: str
    open_azure: Callable[[], Azure]
    open_environment: Callable[[], CloudEnvironment]
    """Opens the lake. As with `open_azure`, this is done only once a check needs it."""
    clock: Clock

    def findings(self) -> dict[str, Finding]:
        found = examine_tools() | {"settings": self._settings(), "login": examine(self._login)}
        if found["login"].status == Verdict.PASS:
            found |= {name: examine(check) for name, check in self._in_azure().items()}
        else:
            found |= dict.fromkeys(self._in_azure(), unchecked("It needs the login."))
        return found | {"mail": examine(self._mail)}

    def _in_azure(self) -> dict[str, Callable[[], Finding]]:
        budget, today = self.project.budget_of(self.name), self.clock().date()
        return {
            "subscription": lambda: subscription.check_state(self._azure),
            "offer": lambda: subscription.check_offer(self._azure),
            "roles": lambda: check_roles(self._azure),
            "data access": lambda: check_data_access(self._azure),
            "providers": lambda: subscription.check_providers(self._azure),
            "region": lambda: subscription.check_region(self._azure),
            "storage names": lambda: subscription.check_names(self._azure),
            "bill": lambda: subscription.check_bill(self._azure, budget, today),
            "guard": lambda: check_guard(self._azure, self.name, self.open_environment),
            "second line": lambda: check_second_line(self._azure, self.name, self.open_environment),
            "metastore": lambda: check_metastore(self._azure, self.open_environment),
        }

    def _settings(self) -> Finding:
        missing = {
            f"environments.{self.name}.{key}": what
            for key, what in _NEEDED.items()
            if not getattr(self._environment, key)
        }
        if self.project.budget_of(self.name) is None:
            missing["budget.monthly"] = "the most to spend, without which there is no guard"
        if missing:
            fix = (f"Set {key} to {what}." for key, what in missing.items())
            return failed("weir.yml lacks settings that a deployment needs.", *fix)
        return passed("weir.yml has all that a deployment needs.")

    def _login(self) -> Finding:
        try:
            login = self._services.login
        except UsageError as error:
            return failed(str(error))
        except ServiceError as error:
            return failed(str(error), "az login")
        if not self._environment.subscription:
            return passed(f"Signed in as {login}.")
        try:
            return passed(f"Signed in as {login}, to {self._azure.account.name}.")
        except RefusedError as refusal:
            return failed(str(refusal), "az account list --all", "az login --tenant TENANT")

    def _mail(self) -> Finding:
        mail, server = self._environment.mail, SmtpServer.of(self._environment)
        if not (mail and server):
            return unchecked("weir.yml has no `mail`, so alerts come through Azure Monitor.")
        try:
            has_logged_in = server.try_out()
        except ServiceError as error:
            return failed(str(error), "Check `mail` in weir.yml, and WEIR_SMTP_PASSWORD.")
        reached = f"{mail.host}:{mail.port} takes STARTTLS"
        if not has_logged_in:
            return unchecked(f"{reached}. Its login was not tried.", "Set WEIR_SMTP_PASSWORD.")
        return passed(f"{reached}{' and the password' if mail.user else ''}. Nothing was sent.")

    @property
    def _environment(self) -> Environment:
        return self.project.environment(self.name)

    @cached_property
    def _services(self) -> Azure:
        return self.open_azure()

    @property
    def _azure(self) -> Azure:
        if not self._environment.subscription:
            raise UsageError("weir.yml names no `subscription`.")
        return self._services
