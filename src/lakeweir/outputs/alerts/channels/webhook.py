"""Sending alerts to any HTTPS endpoint, each as one JSON object."""

from lakeweir.core.records import digest
from lakeweir.outputs.alerts.channels import Destination
from lakeweir.outputs.alerts.channels._https import post_json
from lakeweir.outputs.alerts.message import Message, clipped

_TEXT = 8000


def send(message: Message, destination: Destination) -> None:
    alert = message.alert

    def id_of(key: str) -> str:
        return digest(message.project, message.environment, key)

    document = {
        "version": 1,
        "id": id_of(alert.key),
        "resolves": [id_of(key) for key in alert.resolves],
        "at": alert.at.isoformat(),
        "project": message.project,
        "environment": message.environment,
        "kind": alert.kind,
        "topic": alert.topic,
        "cause": alert.cause or None,
        "title": clipped(message.title, _TEXT),
        "detail": clipped(message.detail, _TEXT),
        "next_step": clipped(message.next_step, _TEXT),
        "runbook": alert.runbook or None,
    }
    post_json(destination.url, document)
