"""Sending alerts to a Slack incoming webhook, as blocks of plain text."""

import html

from lakeweir.outputs.alerts.channels import Destination
from lakeweir.outputs.alerts.channels._https import post_json
from lakeweir.outputs.alerts.message import Message, clipped

_HEADER, _SECTION = 150, 3000


def send(message: Message, destination: Destination) -> None:
    heading = clipped(message.heading, _HEADER)
    rest = [message.title] * (heading != message.heading) + message.paragraphs
    document = {
        "text": html.escape(heading, quote=False),  # For the notification.
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": [
            _block("header", heading),
            *(_block("section", clipped(text, _SECTION)) for text in rest),
        ],
    }
    post_json(destination.url, document)


def _block(kind: str, text: str) -> dict[str, object]:
    return {"type": kind, "text": {"type": "plain_text", "text": text, "emoji": False}}
