"""Runs the checks of `weir doctor`."""

import logging

from lakeweir.app.session.azure import AzureSession
from lakeweir.app.session.local import LocalSession, now
from lakeweir.cloud.deploy import Finding, check_release, examine, examine_tools, try_channels


def diagnose(session: LocalSession) -> dict[str, Finding]:
    findings = examine_tools() if session.is_local else _diagnose_azure(session)
    if session.is_in_project:
        findings["release"] = examine(lambda: check_release(session.layout))
    return findings


def send_test_alerts(session: LocalSession) -> dict[str, Finding]:
    settings = session.settings
    if session.is_local:
        return try_channels(session.laptop.routes(settings), session.env, now())
    credential = AzureSession(session.project, session.env).credential
    from lakeweir.app.bootstrap.azure import open_routes

    routes = open_routes(settings.name, session.env, settings.cloud(session.env), credential)
    return try_channels(routes, session.env, now())


def _diagnose_azure(session: LocalSession) -> dict[str, Finding]:
    from lakeweir.cloud.deploy import Azure, Doctor

    cloud = AzureSession(session.project, session.env, owns_logging=True)

    def connect() -> Azure:
        credential = cloud.credential
        from lakeweir.app.bootstrap.management import open_azure

        logging.getLogger("azure.identity").setLevel(logging.ERROR)  # The finding says it.
        return open_azure(cloud.settings.environment(cloud.env), credential, is_patient=False)

    return Doctor(cloud.settings, cloud.env, connect, lambda: cloud.environment, now).findings()
