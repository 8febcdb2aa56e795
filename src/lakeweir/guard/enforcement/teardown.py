"""The teardown, which deletes a workspace's endpoints, the workspace, its NAT gateway and IP."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import Clock, RefusedError
from lakeweir.guard.enforcement.final_totals import save_final_totals
from lakeweir.guard.enforcement.state import TEARDOWN, Order, read_teardowns
from lakeweir.guard.generation import GENERATION, Generation
from lakeweir.guard.months import when
from lakeweir.guard.ports import ENDPOINTS, ComputeApi, Resources
from lakeweir.guard.rule.actions import Action
from lakeweir.guard.rule.facts import Facts, Policy
from lakeweir.guard.rule.teardown import noting_the_bill, order_due, trial_matters, trial_warnings
from lakeweir.guard.storage import Memory
from lakeweir.outputs.alerts import Post

_MAY_FAIL_FOR = timedelta(minutes=30)
_MAY_TAKE = timedelta(hours=3)


@dataclass(frozen=True)
class Teardown:
    """Takes a teardown one step further on each tick. The caller holds the lease."""

    policy: Policy
    memory: Memory
    resources: Resources
    compute_api_of: Callable[[Generation], ComputeApi]
    post: Post | None
    clock: Clock

    def tick(self, *, by_order_of: str | None = None) -> "Step":
        if by_order_of:
            self.policy.require_teardown()
        step = Step(self, Facts.read(self.memory, self.policy, self.clock()))
        step.take(by_order_of)
        return step


class Step:
    def __init__(self, teardown: Teardown, facts: Facts) -> None:
        self._teardown, self._memory, self._facts = teardown, teardown.memory, facts
        self._resources, self.state = teardown.resources, read_teardowns(teardown.memory)
        self.actions: list[Action] = []
        self.waits_for: str | None = None
        """The id of the Azure resource whose deletion is still awaited."""
        self.unsent_because: dict[str, str] = {}

    def take(self, person: str | None) -> None:
        facts, failure = self._facts, ""
        if (noted := noting_the_bill(facts, self.state)) is not self.state:
            self._save(bill_reached=noted.bill_reached)
        if self.state.order and not self.state.order_for(facts.generation):
            self._save(order=None)
        try:
            if facts.generation:
                self._act(facts.generation, person)
        except ServiceError as error:
            failure = str(error)
        if failure != self.state.failure:
            since = (self.state.failing_since or facts.now) if failure else None
            self._save(failure=failure, failing_since=since)
        self._warn_if_stuck()
        if (post := self._teardown.post) and self.state.outbox.unsent:
            self.unsent_because = post.send(self.state.outbox, lambda box: self._save(outbox=box))

    def _act(self, generation: Generation, person: str | None) -> None:
        facts, order = self._facts, self.state.order
        if person and not (order and order.cause == "person"):
            reason = f"{person} asked for it"
            asked = Order(generation=generation, cause="person", reason=reason, at=facts.now)
            order = self._begin(asked)
        if order and order.cause == "person" and facts.policy.tears_down:
            self._advance(order)
        elif order and self._resources.presence(generation.workspace_id) != "present":
            self._advance(order)  # Azure is deleting it already, so it cannot be called off.
        elif due := self._due(generation):
            self._advance(order or self._begin(due))
        elif order:
            self._call_off(order, "the reason for it no longer holds")

    def _due(self, generation: Generation) -> Order | None:
        facts = self._facts
        due = order_due(facts, self.state, generation, is_trial=False)
        if due or not trial_matters(facts, generation):
            return due
        if not self._resources.is_trial(generation.workspace_id):
            return None
        self._announce(*trial_warnings(facts, generation))
        return order_due(facts, self.state, generation, is_trial=True)

    def _begin(self, order: Order) -> Order:
        path = save_final_totals(self._memory, order).path
        detail = "\n".join(order.generation.deletable) + (
            f"\n\nThe lake stays, with the last reconciled totals in {path}. "
            "Deliveries are still verified and archived."
        )
        reason = f"the workspace is being deleted: {order.reason}"
        self._announce(self._action("teardown", order, reason, detail), order=order)
        return order

    def _advance(self, order: Order) -> None:
        generation, resources = order.generation, self._resources
        for resource in generation.deletable:
            presence = resources.presence(resource)
            is_workspace = resource == generation.workspace_id
            if is_workspace and presence != "gone" and order.is_workspace_gone:
                self._call_off(order, "a workspace has been built in its place")
                self._memory.forget(GENERATION, generation)  # The record is of the old one.
                return
            if presence != "gone":
                self.waits_for = resource
                may_act = presence == "present" and (not is_workspace or self._is_emptied(order))
                is_gateway = resource == generation.nat_gateway_id
                if may_act and (not is_gateway or resources.detach(resource)):
                    resources.delete(resource)
                return
            if is_workspace and not order.is_workspace_gone:
                self._save(order=order.changed(is_workspace_gone=True))
        detail = "Azure may keep the managed resource group. Whatever is in it is still counted."
        self._announce(self._action("warning", order, "the teardown is finished", detail))
        self._memory.forget(GENERATION, generation)
        self._save(order=None)

    def _is_emptied(self, order: Order) -> bool:
        """Delete the endpoints, which would outlive the workspace. Return whether to go on."""
        api, why = self._teardown.compute_api_of(order.generation), ""
        try:
            api.require_full_view()
            for endpoint in [each for kind in ENDPOINTS for each in api.survey(kind)]:
                with suppress(RefusedError):  # Go on with the others. This one is named below.
                    api.delete(endpoint)
            if left := [each for kind in ENDPOINTS for each in api.survey(kind)]:
                why = f"These were still there: {', '.join(map(str, left))}."
        except ServiceError as error:
            why = str(error)
        if why and self._facts.now - order.at < _MAY_FAIL_FOR:
            return False
        if why:  # The workspace would cost more by staying.
            reason = "the workspace is deleted, and its endpoints may go on costing money"
            detail = f"{why} Watch the bill, and ask Databricks' support to remove any that stay."
            self._announce(self._action("page", order, reason, detail))
        return True

    def _call_off(self, order: Order, why: str) -> None:
        action = self._action("warning", order, "the teardown is called off", why)
        self._announce(action, order=None)

    def _warn_if_stuck(self) -> None:
        now, order, since = self._facts.now, self.state.order, self.state.failing_since
        if since and now - since >= _MAY_FAIL_FOR:
            detail = f"{self.state.failure} It has failed since {when(since)}, and is tried again."
            detail += " `teardown: false` calls it off."
            key, reason = f"failing since {since}", "the teardown cannot go on"
            self._announce(self._facts.warning("teardown", key, reason, detail))
        elif order and not since and now - order.at >= _MAY_TAKE:
            detail = f"It began at {when(order.at)}, and still waits for {self.waits_for}."
            self._announce(self._action("warning", order, "the teardown is slow", detail))

    def _action(self, kind: str, order: Order, reason: str, detail: str) -> Action:
        return self._facts.action(kind, f"{order.at}: {reason}", reason, detail, runbook="teardown")

    def _announce(self, *actions: Action, **changes: object) -> None:
        new = [action for action in actions if action.key not in self.state.outbox.taken]
        if new or changes:
            self._save(outbox=self.state.outbox.plus(each.alert for each in new), **changes)
            self.actions += new

    def _save(self, **changes: object) -> None:
        self._memory.write(TEARDOWN, state := self.state.changed(**changes))
        self.state = state
