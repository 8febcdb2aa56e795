"""The outbox: alerts that are stored until every channel has had them."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from pydantic import Field

from lakeweir.core.records import Value
from lakeweir.outputs.alerts.alert import Alert

_REMEMBERED = timedelta(days=100)
_MAY_BE_BUSY_FOR = timedelta(hours=1)


class Failure(Value):
    why: str
    since: datetime
    not_before: datetime | None = None
    """When to try again, if the channel has asked for a pause."""

    def is_trouble(self, now: datetime) -> bool:
        return self.not_before is None or now - self.since >= _MAY_BE_BUSY_FOR


class Outbox(Value):
    taken: dict[str, datetime] = Field(default_factory=dict)
    """When each alert was added, by its key, whether it has been sent or not."""
    unsent: tuple[Alert, ...] = ()
    sent_to: dict[str, frozenset[str]] = Field(default_factory=dict)
    """For each unsent alert's key, the channels that have already received it."""
    failures: dict[str, Failure] = Field(default_factory=dict)
    """The latest failure of each failing channel, by channel name."""

    def plus(self, alerts: Iterable[Alert]) -> "Outbox":
        new = {alert.key: alert for alert in alerts if alert.key not in self.taken}
        if not new:
            return self
        long_ago = max(alert.at for alert in new.values()) - _REMEMBERED
        kept = {key: at for key, at in self.taken.items() if at > long_ago}
        taken = kept | {key: alert.at for key, alert in new.items()}
        recent = self.keeping(alert for alert in self.unsent if alert.at > long_ago)
        return recent.changed(taken=taken, unsent=(*recent.unsent, *new.values()))

    def keeping(self, alerts: Iterable[Alert]) -> "Outbox":
        unsent = tuple(alerts)
        sent_to = {each.key: self.sent_to[each.key] for each in unsent if each.key in self.sent_to}
        return self.changed(unsent=unsent, sent_to=sent_to)

    def after_sending(self, alert: Alert, channel: str) -> "Outbox":
        sent_to = self.sent_to | {alert.key: self.sent_to.get(alert.key, frozenset()) | {channel}}
        failures = {name: each for name, each in self.failures.items() if name != channel}
        return self.changed(sent_to=sent_to, failures=failures)

    def trouble(self, now: datetime) -> dict[str, str]:
        """Return each failing channel's error, ignoring those that are only briefly busy."""
        return {name: each.why for name, each in self.failures.items() if each.is_trouble(now)}
