"""Tell a delivery's sender from its folder, and check what that sender may deliver.

A sender's ids are kept under its name, as `acme/2026-06-09`. So no sender can take, block or
supersede another's, and a refusal says nothing of what another has sent.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from lakeweir.core.causes import Cause
from lakeweir.core.errors import UsageError, suggest
from lakeweir.ingest.ledger.records import Accepted, Ledger
from lakeweir.ingest.manifest import LONGEST_LABEL, Manifest
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.project.settings.senders import OPERATOR, Sender, split_sender


def under_sender(sender: str | None, delivery: str) -> str:
    """Prefix a delivery id with its sender, as in `acme/2026-06-09`, unless it is already."""
    if sender in (None, OPERATOR) or delivery.startswith(f"{sender}/"):
        return delivery
    return f"{sender}/{delivery}"


def either_form(sender: str | None, delivery: str) -> tuple[str, str]:
    """Return a delivery id both with and without its sender's prefix."""
    own = under_sender(sender, delivery)
    return own, own.removeprefix(f"{sender}/") if sender else own


@dataclass(frozen=True)
class Senders:
    """The senders of one environment. If it declares none, landing has no folders for them."""

    declared: Mapping[str, Sender]

    def at(self, path: str) -> str | None:
        return (split_sender(path)[0] or OPERATOR) if self.declared else None

    def owner_of(self, accepted: Accepted) -> str | None:
        """Return a delivery's sender. If none was recorded, infer it where only one fits."""
        if accepted.attempt.sender:
            return accepted.attempt.sender
        owners = [name for name, each in self.declared.items() if self._may_own(each, accepted)]
        return owners[0] if len(owners) == 1 else None

    def require(self, sender: str | None, entity: str) -> None:
        """Check that an operator may deliver for this entity on this sender's behalf."""
        if sender and sender not in self.declared:
            hint = suggest(sender, self.declared) if self.declared else "it declares no `senders`"
            raise UsageError(f"No sender {sender!r} in this environment of weir.yml; {hint}")
        if sender and entity not in self.declared[sender].entities:
            raise UsageError(f"{entity} is not among the `entities` of {sender} in weir.yml.")

    def authorize(self, sender: str | None, manifest: Manifest, ledger: Ledger) -> Manifest:
        """Check that the sender may send this manifest. Return it with sender-prefixed ids."""
        if sender is None:
            return manifest
        if sender == OPERATOR:
            if owner := self._named_in(manifest.delivery):
                detail = f"ids that start with {owner}/ are that sender's; use `--sender {owner}`"
                raise NotAcceptedError(Cause.ID_NOT_ALLOWED, detail)
            return manifest
        if sender not in self.declared:
            detail = f"it is in the folder of {sender}, which is not among `senders` in weir.yml"
            raise NotAcceptedError(Cause.ENTITY_NOT_ALLOWED, detail)
        if manifest.entity not in (entities := self.declared[sender].entities):
            detail = f"{sender} may deliver only for {', '.join(entities) or 'no entity'}"
            raise NotAcceptedError(Cause.ENTITY_NOT_ALLOWED, detail)
        causes = {"delivery": Cause.ID_NOT_ALLOWED, "supersedes": Cause.SUPERSEDES_NOT_ALLOWED}
        ids = {}
        for key, cause in causes.items():
            if (given := getattr(manifest, key)) is None:
                continue
            if (own := self._own_id(sender, manifest.entity, given, ledger)) is None:
                raise NotAcceptedError(cause, f"{key}: {given!r} is not an id of {sender}")
            if len(own) > LONGEST_LABEL:
                detail = f"{key}: has over {LONGEST_LABEL} characters, with {sender}/ before it"
                raise NotAcceptedError(Cause.BAD_MANIFEST, detail)
            ids[key] = own
        return manifest.model_copy(update=ids)

    def _own_id(self, sender: str, entity: str, given: str, ledger: Ledger) -> str | None:
        """Return the id as stored in the ledger, or None if this sender may not use it.

        An id from before senders were declared stays as it was, so a re-send counts once. One
        whose owner is not known is refused, since taking it for new could count it twice.
        """
        own = under_sender(sender, given)
        for name in either_form(sender, given):
            if earlier := ledger.find(entity, name):
                if (owner := self.owner_of(earlier)) == sender:
                    return name
                if owner is None or name == own:
                    return None
        return own if self._named_in(given) in (None, sender) else None

    def _named_in(self, delivery: str) -> str | None:
        return next((name for name in self.declared if delivery.startswith(f"{name}/")), None)

    def _may_own(self, sender: Sender, accepted: Accepted) -> bool:
        # An entity's only sender owns all its earlier deliveries, unless it lists some.
        if accepted.entity not in sender.entities:
            return False
        if not sender.earlier_deliveries:
            return sum(accepted.entity in each.entities for each in self.declared.values()) == 1
        names = accepted.delivery, accepted.attempt.manifest_path
        return any(fnmatchcase(name, each) for each in sender.earlier_deliveries for name in names)
