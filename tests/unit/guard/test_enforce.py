"""Passes of the kill switch, against clients that do not wait for it."""

from datetime import UTC, datetime, timedelta

from lakeweir.core.ports import RefusedError
from lakeweir.guard.enforcement.kill_switch import Enforcer
from lakeweir.guard.enforcement.state import Latch, Original, Switch
from lakeweir.guard.ports import Compute, Kind

NOW = datetime(2026, 6, 21, tzinfo=UTC)


class EagerlyUsedWarehouse:
    """A `ComputeApi` of one, whose client wakes it while it has a grant, or is an admin."""

    def __init__(self, *, is_admins=False):
        self.state, self.grants = "running", [["user", "dashboard", "CAN_USE"]]
        self._is_admins, self.switch = is_admins, Switch(latch=Latch(at=NOW, reason="too much"))

    def hold(self, minutes=0, woken=()):
        enforcer = Enforcer(self, self.switch, lambda _: None, NOW + timedelta(minutes=minutes))
        self.switch = enforcer.hold(self.switch.latch, lambda _: "1 an hour", woken=woken)
        return self.state

    def require_full_view(self):
        pass

    def survey(self, kind):
        is_listed = kind == Kind.WAREHOUSE and self.state != "deleted"
        return [Compute(kind, "w", "bi", self.state)] if is_listed else []

    def stop(self, compute):
        self.state = "running" if self.grants or self._is_admins else "stopped"

    def controls(self, compute):
        return {"permissions": self.grants}

    def change(self, compute, controls):
        self.grants = controls["permissions"]

    def definition(self, compute):
        return {"name": compute.name}

    def delete(self, compute):
        self.state = "deleted"


def test_a_warehouse_that_is_woken_before_its_client_is_locked_out_is_stopped_in_that_pass():
    compute_api = EagerlyUsedWarehouse()
    assert (compute_api.hold(), compute_api.hold(5), compute_api.switch.trouble) == (
        "stopped",
        "stopped",
        (),
    )


def test_one_that_is_never_seen_off_is_deleted_once_it_has_had_time_to_stop():
    compute_api = EagerlyUsedWarehouse(is_admins=True)
    assert [compute_api.hold(minutes) for minutes in (0, 1, 5)] == ["running", "running", "deleted"]
    assert compute_api.switch.deleted["warehouse/w"].definition == {"name": "bi"}


def test_one_that_was_used_only_between_two_ticks_is_deleted_too():
    compute_api = EagerlyUsedWarehouse()
    assert (compute_api.hold(), compute_api.hold(5, woken=["warehouse/w"])) == (
        "stopped",
        "deleted",
    )


def test_warehouses_count_as_locked_only_after_a_pass_that_leaves_none_running():
    locked, unlocked = EagerlyUsedWarehouse(), EagerlyUsedWarehouse(is_admins=True)
    locked.hold()
    unlocked.hold()
    assert (locked.switch.latch.locked_at, unlocked.switch.latch.locked_at) == (NOW, None)


def test_a_refused_restore_gives_the_name_in_its_own_case():
    class Refusing(EagerlyUsedWarehouse):
        def change(self, compute, controls):
            raise RefusedError("Its user has left.")

    warehouse = Compute(Kind.WAREHOUSE, "w", "Power BI")
    original = Original.of(warehouse, was={"permissions": [["user", "ada", "CAN_USE"]]})
    enforcer = Enforcer(
        Refusing(), Switch(originals={warehouse.key: original}), lambda _: None, NOW
    )
    (trouble,) = enforcer.restore(lambda *_: None).trouble
    assert trouble.startswith("Restore warehouse Power BI by hand. Its user has left.")
