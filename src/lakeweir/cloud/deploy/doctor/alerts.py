"""Sends a test message to each alert channel, whatever its topics, and stores nothing."""

from datetime import datetime

from lakeweir.cloud.deploy.doctor.findings import Finding, failed, passed
from lakeweir.core.errors import ServiceError
from lakeweir.outputs.alerts import TEST, Alert, Route


def try_channels(routes: list[Route], environment: str, now: datetime) -> dict[str, Finding]:
    if not routes:
        fix = f"Declare environments.{environment}.channels in weir.yml."
        return {"channels": failed("There is no channel to send a test message to.", fix)}
    return {f"channel {route.name}": _try(route, now) for route in routes}


def _try(route: Route, now: datetime) -> Finding:
    topics = ", ".join(route.topics) or "all"
    alert = Alert(
        key=f"test {now}",
        at=now,
        kind=TEST,
        topic="pipeline",
        title="A test message",
        subject=route.name,
        detail=f"Nothing is wrong. This is the channel {route.name}, and its topics are: {topics}.",
    )
    try:
        if route.send:
            route.send(alert)
    except ServiceError as error:
        return failed(str(error), "See runbooks/rotating-a-secret.md.")
    return passed("The channel accepted a test message. Check that it has arrived.")
