"""Sending alerts to a Microsoft Teams Workflows webhook, as an Adaptive Card of up to 28 KB."""

from lakeweir.outputs.alerts.alert import RESOLVED, TEST
from lakeweir.outputs.alerts.channels import Destination
from lakeweir.outputs.alerts.channels._https import post_json
from lakeweir.outputs.alerts.message import Message, clipped

_HEADING, _PARAGRAPH, _LINES = 500, 3000, 25
"""Size limits that keep a card under 28 KB, even once JSON doubles the text and wraps each line."""
_COLOURS = {RESOLVED: "good", "resume": "good", TEST: "default"}


def send(message: Message, destination: Destination) -> None:
    colour = _COLOURS.get(message.alert.kind, "attention")
    body = [_line(clipped(message.heading, _HEADING), "none", weight="bolder", color=colour)]
    for paragraph in message.paragraphs:
        first, *others = filter(None, clipped(paragraph, _PARAGRAPH).split("\n"))
        shown = others if len(others) <= _LINES else [*others[:_LINES], "…"]
        body += [_line(first, "medium"), *(_line(each, "none") for each in shown)]
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": body,
    }
    kind = "application/vnd.microsoft.card.adaptive"
    attachment = {"contentType": kind, "contentUrl": None, "content": card}
    post_json(destination.url, {"type": "message", "attachments": [attachment]})


def _line(text: str, spacing: str, **style: str) -> dict[str, object]:
    """Return a line of the card as a TextRun, which unlike a TextBlock is not read as Markdown."""
    run = {"type": "TextRun", "text": text, **style}
    return {"type": "RichTextBlock", "spacing": spacing, "inlines": [run]}
