"""Sends three deliveries and a run through a deployed environment, and checks each outcome."""

import hashlib
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import TypeVar

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.runs.launches import Order, Receipt
from lakeweir.cloud.smoke import smoke_environment, smoke_generation
from lakeweir.core.causes import Cause
from lakeweir.core.errors import ServiceError, UsageError, WeirError
from lakeweir.core.records import drafted, read_record
from lakeweir.guard.enforcement import read_switch
from lakeweir.guard.estimate import BILL, USAGE, Bill, Usage
from lakeweir.guard.generation import Generation, require_job
from lakeweir.guard.ports import Kind
from lakeweir.guard.storage import InLake
from lakeweir.guard.watch import Guard
from lakeweir.ingest.ledger import Ledger
from lakeweir.ingest.manifest import SUFFIX, Manifest
from lakeweir.ingest.status import Status
from lakeweir.pipeline.state import read_current_state
from lakeweir.pipeline.totals import totals_of
from lakeweir.reconcile.results import Verdict

T = TypeVar("T")

_ROWS = b"id,amount\na,10.01\nb,2.50\nc,0.49\n"
_LOADED_ONCE = {
    "file_to_bronze puff.rows": Decimal(3),
    "bronze_to_silver puff.amount GBP current": Decimal(13),
}
_EVENT_TAKES, _TICK_TAKES = timedelta(minutes=5), timedelta(minutes=11)
_REASON = "`weir smoke` is trying the kill switch"
_PRIVATE = r"(?i)\w+://\S+|\S+@\S+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|adb-[\w.]+"


def require_testable(environment: CloudEnvironment) -> Generation:
    """Fail unless the environment is guarded, fully deployed, and free to start compute."""
    environment.require_policy()
    generation = require_job(environment.lake, environment.name)
    smoke_generation(generation, "")  # It fails if there is no catalog for the test.
    if why := environment.why_nothing_may_start(generation):
        raise UsageError(why)
    return generation


@dataclass(frozen=True)
class Finding:
    check: str
    status: Verdict
    seconds: int = 0
    detail: str = ""


@dataclass(frozen=True)
class Smoke:
    environment: CloudEnvironment
    generation: Generation
    run_job: Callable[[Order], Receipt]
    guard: Callable[[], AbstractContextManager[Guard]]
    pause: Callable[[], None]
    report: Callable[[str], None]
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    def run(self, *, tries_kill: bool) -> list[Finding]:
        through = {
            "a good delivery is accepted": lambda: self._deliver("good", "one", Status.ACCEPTED),
            "a repeated one lands nothing": lambda: self._deliver("again", "one", Cause.RESEND),
            "a corrupt one is rejected": self._deliver_corrupt,
            "the job loads the good one, once": self._load,
        }
        now = self.environment.clock()
        guarded = {"the guard reads the bill and the workspace": lambda: self._await_tick(now)}
        if tries_kill:
            guarded["the guard kills, and resume undoes it"] = self._kill_and_resume
        try:
            return [*self._in_order(through), *self._in_order(guarded)]
        finally:
            for store in (self._sandbox.landing, self._sandbox.lake):
                for entry in list(store.list()):
                    store.delete(entry)

    def _in_order(self, checks: dict[str, Callable[[], None]]) -> Iterator[Finding]:
        has_failed = False
        for name, check in checks.items():
            if has_failed:
                yield Finding(name, Verdict.NOT_CHECKED)
                continue
            self.report(f"Checking that {name}")
            started, failure = self.environment.clock(), ""
            try:
                check()
            except WeirError as error:
                has_failed, failure = True, self._redacted(str(error))
            seconds = round((self.environment.clock() - started).total_seconds())
            yield Finding(name, Verdict.FAIL if has_failed else Verdict.PASS, seconds, failure)

    def _redacted(self, text: str) -> str:
        return re.sub(_PRIVATE, "…", text).replace(self.environment.settings.names.storage, "…")

    def _deliver_corrupt(self) -> None:
        self._deliver("corrupt", "two", Cause.HASH_MISMATCH, _ROWS.replace(b"10.01", b"99.01"))

    def _deliver(self, folder: str, delivery: str, expected: str, sent: bytes = _ROWS) -> None:
        claim = {"bytes": len(_ROWS), "sha256": hashlib.sha256(_ROWS).hexdigest(), "rows": 3}
        names = {"manifest_version": 1, "entity": "puff", "delivery": delivery}
        manifest = Manifest.model_validate(names | {"files": [claim | {"path": "rows.csv"}]})
        path, ledger = f"{folder}/sent{SUFFIX}", Ledger(self._sandbox.lake)
        for name, content in ((f"{folder}/rows.csv", sent), (path, manifest.document())):
            with drafted(self._sandbox.landing, name, content) as draft:
                draft.replace()

        def verdicts() -> list[str]:
            attempts = ledger.attempts(ledger.accepted())
            return [each.cause or each.status for each in attempts if each.manifest_path == path]

        silence = "No Function gave a verdict. Check the event subscription and the app's log."
        if (found := self._await(verdicts, _EVENT_TAKES, silence)[-1]) != expected:
            raise ServiceError(f"Expected {expected}, found {found}.")

    def _load(self) -> None:
        self.run_job(Order(full_refresh=True, smoke=self.name))
        totals = totals_of(read_current_state(self._sandbox.lake).ladder)
        for name, expected in _LOADED_ONCE.items():
            if totals.get(name) != expected:
                raise ServiceError(f"{name}: expected {expected}, found {totals.get(name)}.")

    def _await_tick(self, since: datetime) -> None:
        lake = self.environment.lake

        def tick() -> Usage | None:
            usage = read_record(lake, USAGE, Usage)
            return usage if usage and usage.ticked_at >= since else None

        usage = self._await(tick, _TICK_TAKES, "It has not ticked. Check the app's log.")
        bill = read_record(lake, BILL, Bill) or Bill()
        unread = "" if bill.has_no_charges else bill.failure
        if failure := usage.failure or usage.sku_failure or unread:
            raise ServiceError(failure)

    def _kill_and_resume(self) -> None:
        """Set the kill switch, wait for the deployed guard to stop compute, and resume."""
        memory, job = InLake(self.environment.lake), f"{Kind.JOB}/{self.generation.job_id}"
        with self.guard() as guard:
            if latch := guard.facts().switch.latch:
                raise ServiceError(f"The kill switch has fired meanwhile: {latch.reason}.")
            replace(guard, is_dry_run=True, post=None).kill(_REASON)

        def has_acted() -> bool:
            switch = read_switch(memory)
            return job in switch.originals or bool(switch.trouble)

        try:
            self._await(has_acted, _TICK_TAKES, "The guard stopped nothing. Check the app's log.")
        finally:
            with self.guard() as guard:
                not_stopped = guard.facts().switch.trouble
                not_restored = guard.resume("`weir smoke` has finished", None).facts.switch.trouble
        if trouble := not_stopped + not_restored:
            raise ServiceError(" ".join(trouble))

    def _await(self, look: Callable[[], T | None], timeout: timedelta, otherwise: str) -> T:
        deadline = self.environment.clock() + timeout
        while not (found := look()):
            if self.environment.clock() > deadline:
                raise ServiceError(otherwise)
            self.pause()
        return found

    @cached_property
    def _sandbox(self) -> CloudEnvironment:
        return smoke_environment(self.environment, self.name)
