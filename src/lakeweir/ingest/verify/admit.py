"""Accept a verified delivery: check it against the ledger, publish its files, then record it."""

from collections.abc import Callable

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store
from lakeweir.ingest.holds.content.cards import without_numbers
from lakeweir.ingest.ledger.decisions import DeliveryDecision, is_retired, unreleased
from lakeweir.ingest.ledger.held import HeldError, refuse_card_numbers, stake_of
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted, Attempt, Ledger, Reading
from lakeweir.ingest.manifest import Manifest
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.verify.delivery import Verified
from lakeweir.ingest.verify.drift import drift
from lakeweir.project.load import Project
from lakeweir.project.rules.entities import Entity


def admit(
    project: Project,
    lake: Store,
    verified: Verified,
    attempt: Attempt,
    announce: Callable[[Accepted], None],
) -> None:
    """Accept the delivery, or raise `NotAcceptedError`, as it does for a re-send too."""
    ledger, manifest = Ledger(lake), verified.manifest
    if is_retired(lake, manifest.entity, manifest.delivery):
        raise _conflict("this id was retired; send the files under a new id")
    if earlier := ledger.find(manifest.entity, manifest.delivery):
        raise _repeat(verified, earlier)
    _require_no_circle(ledger, manifest)
    generator = _generator(project, manifest)
    if generator and ledger.fingerprint(generator) not in (None, manifest.fingerprint):
        raise _other_fingerprint(ledger, generator, manifest)
    _require_no_hold(project.entities[manifest.entity], lake, verified)
    if generator and not ledger.claim_fingerprint(generator, manifest.fingerprint or ""):
        raise _other_fingerprint(ledger, generator, manifest)

    for original in (verified.sent, *verified.originals.values()):
        original.create()
    verified.bronze.publish()
    accepted = Accepted(
        manifest=manifest,
        as_of=verified.as_of,
        archive=tuple(verified.originals),
        reading=verified.reading,
        attempt=attempt,
    )
    announce(accepted)
    if not ledger.accept(accepted):
        # Another handler won. Bronze takes only parts that the ledger names, so ours are unused.
        raise _repeat(verified, ledger.find(manifest.entity, manifest.delivery) or accepted)


def refuse_synthetic(manifest: Manifest, environment: str) -> None:
    if environment == "prod" and manifest.fingerprint:
        detail = (
            f"prod takes no synthetic data, and this has the fingerprint {manifest.fingerprint}"
        )
        raise NotAcceptedError(Cause.FINGERPRINT_MISMATCH, detail)


def _require_no_hold(entity: Entity, lake: Store, verified: Verified) -> None:
    manifest, reading = verified.manifest, verified.reading
    refuse_card_numbers(entity, reading)
    holds = own_holds(entity, reading)
    if holds and (holds := unreleased(holds, manifest, DeliveryDecision.read_in_force(lake))):
        version = f"schema_version {manifest.schema_version}: " if manifest.schema_version else ""
        raise HeldError(holds, stake_of(entity, reading), version)


def own_holds(entity: Entity, reading: Reading) -> list[Hold]:
    """Return the holds that need no other delivery to find: schema drift and content checks."""
    holds = without_numbers([*drift(entity, reading.sources), *reading.holds])
    return sorted(holds, key=lambda hold: list(Cause).index(hold.cause))


def _repeat(verified: Verified, earlier: Accepted) -> NotAcceptedError:
    """Return the error for an id that is already accepted: a harmless re-send, or a conflict."""
    manifest, when = verified.manifest, f"{earlier.attempt.recorded_at:%Y-%m-%d %H:%M} UTC"
    same = {
        "other bytes": manifest.content == earlier.manifest.content,
        "another as_of": verified.as_of == earlier.as_of,
        "another supersedes": manifest.supersedes == earlier.manifest.supersedes,
    }
    if all(same.values()):
        return NotAcceptedError(Cause.RESEND, f"the same delivery was accepted on {when}")
    differences = " and ".join(what for what, holds in same.items() if not holds)
    return _conflict(
        f"this id was accepted on {when} with {differences}; "
        "send a correction under a new id that supersedes it"
    )


def _require_no_circle(ledger: Ledger, manifest: Manifest) -> None:
    chain, successor = [manifest.delivery], manifest.supersedes
    while successor is not None:
        if successor in chain:
            raise _conflict(f"supersedes goes in a circle: {' -> '.join([*chain, successor])}")
        chain.append(successor)
        earlier = ledger.find(manifest.entity, successor)
        successor = earlier.manifest.supersedes if earlier else None


def _generator(project: Project, manifest: Manifest) -> str | None:
    """Name a fingerprint's generator: the part before its colon, or else the entity's source."""
    if manifest.fingerprint is None:
        return None
    named, _, _ = manifest.fingerprint.rpartition(":")
    return named or project.source_of(manifest.entity).name


def _other_fingerprint(ledger: Ledger, generator: str, manifest: Manifest) -> NotAcceptedError:
    return NotAcceptedError(
        Cause.FINGERPRINT_MISMATCH,
        f"this lake holds synthetic data with fingerprint {ledger.fingerprint(generator)}, and "
        f"this delivery has {manifest.fingerprint}; load it into a lake of its own",
    )


def _conflict(detail: str) -> NotAcceptedError:
    return NotAcceptedError(Cause.DELIVERY_CONFLICT, detail)
