"""Each API's words for a state, in the guard's three."""

from enum import Enum

from lakeweir.guard.ports import State

_STATES: dict[str, State] = {
    **dict.fromkeys(("STOPPING", "TERMINATING", "DELETING"), "stopping"),
    **dict.fromkeys(("STOPPED", "TERMINATED", "DELETED", "IDLE", "FAILED", "ERROR"), "stopped"),
}


def state_of(state: Enum | str | None) -> State:
    """Map an API's state to the guard's. One unknown to the SDK is None, and may well be billed."""
    return _STATES.get(state.name if isinstance(state, Enum) else state or "", "running")
