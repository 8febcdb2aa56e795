"""The `senders` of an environment: who may deliver which entities, and into which folder."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field

from lakeweir.core.errors import suggest
from lakeweir.project.parsing.schema import Declared, OneOrMore, Place
from lakeweir.project.rules.entities import Entity

OPERATOR = "operator"
"""The sender of anything outside the senders' folders: `weir deliver`, a pull or a generator."""
_NAME = "[a-z](?:-?[a-z0-9]){0,24}"
_FOLDER = re.compile(f"from-({_NAME})/")


def sender_folder(sender: str) -> str:
    """Return a sender's folder in landing. In Azure, it stands for the sender's container."""
    return f"from-{sender}/"


def sender_container(sender: str) -> str:
    """Return a sender's container, as infra/stacks/foundation/senders.tf names it."""
    return f"landing-{sender}"


def split_sender(path: str) -> tuple[str | None, str]:
    """Split a path in landing into its sender, declared or not, and the rest of the path."""
    found = _FOLDER.match(path)
    return (found[1], path[found.end() :]) if found else (None, path)


def _name(text: str) -> str:
    if not re.fullmatch(_NAME, text):
        raise ValueError(
            "a sender's name starts with a letter, and has up to 25 lower-case letters and digits "
            f"with single hyphens between them; found {text!r}"
        )
    if text == OPERATOR:
        raise ValueError(f"{OPERATOR!r} stands for your own deliveries; choose another name")
    return text


def _object_id(text: str) -> str:
    if not re.fullmatch(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text):
        raise ValueError(
            f"expected the object id of a user, a group or a service principal, found {text!r}"
        )
    return str(UUID(text))


SenderName = Annotated[str, AfterValidator(_name)]


class Sender(Declared):
    """A system or company that uploads files."""

    entities: OneOrMore[str]
    """The entities that it may deliver."""
    identity: OneOrMore[Annotated[str, AfterValidator(_object_id)]] = ()
    """The object ids that may use its container. Azure needs this key, even if empty."""
    earlier_deliveries: OneOrMore[Annotated[str, Field(min_length=1)]] = ()
    """Patterns for the ids or manifest paths of what it sent before senders were declared."""


def identity_faults(
    senders: Mapping[str, Sender], *, in_azure: bool
) -> Iterator[tuple[Place, str]]:
    owners: dict[str, str] = {}
    for name, sender in senders.items():
        if in_azure and "identity" not in sender.model_fields_set:
            yield (name,), "give its `identity`, or `identity: []` if nobody is to upload for it"
        for identity in sender.identity:
            if (owner := owners.setdefault(identity, name)) != name:
                yield (name, "identity"), f"is {owner}'s too, so they would not be kept apart"


def entity_faults_of_senders(
    senders: Mapping[str, Sender], entities: Mapping[str, Entity]
) -> Iterator[tuple[Place, str]]:
    owners: dict[str, str] = {}
    for name, sender in senders.items():
        for entity in sender.entities:
            if entity not in entities:
                yield (name, "entities"), f"no entity {entity!r}; {suggest(entity, entities)}"
            elif entities[entity].kind == "snapshot" and owners.setdefault(entity, name) != name:
                message = (
                    f"{owners[entity]} sends the snapshot {entity} too, and each would close the "
                    "other's keys; give each an entity of its own"
                )
                yield (name, "entities"), message
