"""What is left of a faulty entity without its faulty parts, so that the rest is checked too."""

from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from lakeweir.project.parsing.schema import Place
from lakeweir.project.rules.entities import Entity


def valid_part(body: object) -> tuple[Entity | None, list[Place]]:
    """The entity, if anything is left of it, and the places that were cut out."""
    body = deepcopy(body)
    lost: list[Place] = []
    while True:
        try:
            return Entity.model_validate(body), lost
        except ValidationError as error:
            if not (place := _cut(body, error.errors()[0]["loc"])):
                return None, lost
            lost.append(place)


def _cut(node: Any, place: Place) -> Place:
    """Removes as little as it can on the way to a place, and says what that was."""
    step = place[0] if place else None
    is_key = isinstance(node, dict) and step in node
    is_item = isinstance(node, list) and isinstance(step, int)
    if not (is_key or is_item):
        return ()
    if inner := _cut(node[step], place[1:]):
        return (place[0], *inner)
    # The items after it go too, or they would be reported under the wrong number.
    del node[step if is_key else slice(step, None)]
    return place[:1]
