"""`weir doctor`."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.app.session.local import now
from lakeweir.cli.app import command
from lakeweir.cli.cloud.session import CloudSession
from lakeweir.cli.output import print_json, print_table, say
from lakeweir.cli.session import Session

if TYPE_CHECKING:
    from lakeweir.cloud.deploy.doctor.azure import Azure
    from lakeweir.cloud.deploy.doctor.checks import MailServer
    from lakeweir.cloud.deploy.doctor.findings import Finding
    from lakeweir.cloud.deploy.metastore import Metastore
    from lakeweir.cloud.environment import CloudEnvironment

_RETRY_SECONDS = 10


@command("doctor", needs_lake=False)
def doctor(
    session: Session,
    test_alerts: Annotated[
        bool, typer.Option("--test-alerts", help="Only send a test message to each channel.")
    ] = False,
) -> int:
    """Check all that a deployment needs, and that it is guarded. Changes and wakes nothing."""
    from lakeweir.cloud.deploy.doctor.findings import exit_status

    findings = _of_channels(session) if test_alerts else _findings(session) | _release(session)
    status = exit_status(findings.values())
    if session.as_json:
        checks = [
            {
                "check": name,
                "status": each.status,
                "detail": session.advice(each.detail),
                "fix": each.fix,
            }
            for name, each in findings.items()
        ]
        print_json({"ok": not status, "environment": session.env, "checks": checks})
    else:
        _print(session, findings)
        if session.env == "local" and not test_alerts:
            _point_to_azure(session)
    return status


def _findings(session: Session) -> dict[str, Finding]:
    from lakeweir.cloud.deploy.doctor.tools import examine_tools

    if session.env == "local":
        return examine_tools()
    from lakeweir.cloud.deploy.doctor.checks import Doctor

    cloud = CloudSession(session.project, session.env)
    return Doctor(session.settings, session.env, _Services(cloud), now).findings()


def _release(session: Session) -> dict[str, Finding]:
    from lakeweir.cloud.deploy.doctor.findings import examine
    from lakeweir.cloud.deploy.doctor.release import check_release

    if not session.is_in_project:
        return {}
    return {"release": examine(lambda: check_release(session.layout))}


def _of_channels(session: Session) -> dict[str, Finding]:
    from lakeweir.adapters.local.variables import Variables
    from lakeweir.cloud.deploy.doctor.alerts import try_channels
    from lakeweir.outputs.alerts.channels import Channels
    from lakeweir.project.settings.environments import Environment

    project, name = session.settings, session.env
    if name == "local":
        settings = project.environments.get(name, Environment())
        channels = Channels(project.name, name, settings, Variables)
    else:
        credential = CloudSession(session.project, name).credential
        from lakeweir.app.bootstrap.channels import open_channels

        channels = open_channels(project.name, name, project.cloud(name), credential)
    return try_channels(channels.routes, name, now())


def _print(session: Session, findings: dict[str, Finding]) -> None:
    rows = []
    for name, finding in findings.items():
        rows.append((str(finding.status), name, " ".join(session.advice(finding.detail).split())))
        rows += (("", "", f"  {step}") for step in finding.fix)
    print_table(("", "", ""), rows)


def _point_to_azure(session: Session) -> None:
    names = session.settings.environments if session.is_in_project else {}
    name = next((each for each in names if each != "local"), "NAME")
    say(
        "\nOnly a deployment needs these. "
        f"`weir doctor --env {name}` checks an environment in Azure too."
    )


@dataclass(frozen=True)
class _Services:
    """Each is opened only when a check needs it, since any may be what is missing."""

    cloud: CloudSession

    def sign_in(self) -> str:
        credential = self.cloud.credential
        from lakeweir.adapters.azure.subscription import object_id

        logging.getLogger("azure.identity").setLevel(logging.ERROR)  # The finding says it.
        return object_id(credential) or "OBJECT_ID"

    def azure(self, login: str) -> Azure:
        from lakeweir.adapters.azure.cost import CostManagement
        from lakeweir.adapters.azure.resources import ResourceManager
        from lakeweir.adapters.azure.subscription import Subscription
        from lakeweir.cloud.deploy.doctor.azure import Azure

        settings = self.cloud.settings.environment(self.cloud.env)
        place = self.cloud.credential, str(settings.subscription), settings.management
        return Azure(
            settings, login, Subscription(*place), ResourceManager(*place), CostManagement(*place)
        )

    def environment(self) -> CloudEnvironment:
        return self.cloud.environment

    def is_admin(self, workspace_url: str, client_id: str) -> bool:
        from lakeweir.adapters.databricks.administration import Administration
        from lakeweir.adapters.databricks.sign_in import workspace_client

        client = workspace_client(workspace_url, self.cloud.credential, _RETRY_SECONDS)
        return Administration(client).is_admin(client_id)

    def metastore(self, workspace_url: str) -> Metastore:
        from lakeweir.adapters.databricks.metastore import UnityCatalog
        from lakeweir.adapters.databricks.sign_in import workspace_client

        return UnityCatalog(workspace_client(workspace_url, self.cloud.credential, _RETRY_SECONDS))

    def mail_server(self) -> MailServer | None:
        from lakeweir.outputs.alerts.channels.mail import SmtpServer

        return SmtpServer.of(self.cloud.settings.environment(self.cloud.env))
