"""A person with a list of decisions to take. Each is tried again until the lake shows it."""

from functools import partial

from lakeweir.cloud.monitoring.health import read_environment_health
from lakeweir.cloud.runs.launches import Order
from lakeweir.core import chain
from lakeweir.core.decisions import Signature
from lakeweir.erasure import Erasure, Purge, Purging, Request, survey
from lakeweir.guard.generation import require_generation
from lakeweir.ingest.ledger import Ledger, Release, Retirement
from lakeweir.periods import Close
from lakeweir.pipeline.closing import Closing
from lakeweir.pipeline.decisions import Undo, read_decisions
from lakeweir.transform.check import inherit
from tests.e2e.soak.scheduler import MINUTE
from tests.e2e.soak.senders import Delivery

RULES = """
  invoice:
    key: id
    currency: {code: GBP}
    columns: {id: text, day: date, payer: text, amount: money}
"""
CATALOG = "entities: {invoice: {columns: {id: {personal: none}, payer: {personal: direct}}}}"
PERSON, SECRET = "Ada Vexworth", "Hush-7731-zq"


def _invoices(id_, *rows):
    text = "\n".join(["id,day,payer,amount", *rows, ""])
    return Delivery.holding("invoice", id_, (), {"0.csv": text.encode()})


_OF_MAY = f"i1,2026-05-04,{PERSON},10.00", "i2,2026-05-20,Bo Larch,2.50"
_MAY, _MAY_AGAIN = _invoices("may", *_OF_MAY), _invoices("may-again", *_OF_MAY)
_LEAKY = _invoices("leaky", f"i3,2026-06-02,{SECRET},7.00")
_MISTAKEN = Delivery.of("refund", "mistaken", ["m-0", "m-1"], files=1)
_IN_DOLLARS = Delivery.holding(
    "payment",
    "held",
    ("h-0", "h-1"),
    {"0.csv": b"id,amount,currency\nh-0,1.50,USD\nh-1,1.50,USD\n"},
)


class Desk:
    def __init__(self, cloud, senders, scheduler, random):
        self._cloud, self._senders, self._scheduler = cloud, senders, scheduler
        self._lake, self._is_busy = cloud.lake, False
        wishes = [
            [self._sending(_IN_DOLLARS), self.release],
            [self._sending(_MISTAKEN), partial(self.retire, _MISTAKEN), self.undo],
        ]
        if cloud.runs_sql:
            wishes += [[self._sending(_LEAKY), partial(self.retire, _LEAKY), self.purge]]
            random.shuffle(wishes)
            decisions = [chore for _, *own in wishes for chore in own]
            decisions.insert(random.randint(0, len(decisions)), self.close)
            self.chores = [self._sending(_MAY), *(send for send, *_ in wishes), *decisions]
            self.chores += [self.erase, self._sending(_MAY), self._sending(_MAY_AGAIN)]
        else:
            self.chores = [chore for wish in wishes if random.random() < 0.15 for chore in wish]

    def visit(self, after=0):
        """Goes on with the list, as far as it can."""

        def work():
            while self.chores and self.chores[0]():
                del self.chores[0]

        def on_end(failure):
            self._is_busy = False

        if self.chores and not self._is_busy:
            self._is_busy = True
            self._scheduler.start("person, at the desk", work, after=after, on_end=on_end)

    def release(self):
        """The reason names the person, and the chain seals it."""
        entity, id_ = _IN_DOLLARS.entity, _IN_DOLLARS.id
        if Ledger(self._lake).find(entity, id_):
            assert self._decisions("release"), "a held delivery was accepted unasked"
            return True
        release = Release.of(self._lake, entity, id_)
        release.carry_out(self._lake, release.decisions(self._signature(f"{PERSON} says so")))
        return False

    def retire(self, delivery):
        if self._decisions("retire", delivery):
            return True
        if not Ledger(self._lake).find(delivery.entity, delivery.id):
            return False
        retirement = Retirement.of(self._lake, delivery.entity, delivery.id)
        if retirement.in_landing:
            return False
        decision = retirement.decision(self._signature("it is wrong"))
        retirement.carry_out(self._cloud.landing, self._lake, decision, self._leases)
        return True

    def undo(self):
        if named := [e for e in self._decisions("retire", _MISTAKEN) if e.state != "undone"]:
            undo = Undo.of(read_decisions(self._lake), named, self._signature("it was right"))
            undo.carry_out(self._cloud.landing, self._lake)
        return True

    def purge(self):
        chain.finish(self._lake)
        if not Purge.read_all(self._lake):
            plan, signature = (
                Purging.of(self._lake, "invoice", _LEAKY.id),
                self._signature("a leak"),
            )
            plan.carry_out(self._cloud.landing, self._lake, signature, self._leases)
        return True

    def close(self):
        if not Close.read_all(self._lake) and self._has_loaded_may():
            signature = self._signature("month end")
            closing = Closing(period="2026-05", signature=signature, with_open_items=True)
            launcher = self._cloud.launcher(require_generation(self._lake, "dev"))
            order = Order(task="close", closing=closing)
            launcher.carry_out(order, lambda: self._scheduler.sleep(MINUTE))
        return bool(Close.read_all(self._lake))

    def erase(self):
        project, lake = self._cloud.project, self._lake
        chain.finish(lake)
        if not Erasure.read_all(lake) and self._has_loaded_may():
            request = Request.parse(project, "invoice", [f"payer={PERSON}"])
            found = survey(request, project, inherit(project, lake), lake, self._cloud.warehouse)
            if found.files and found.key.stored(lake) == found.key:
                found.decision(self._signature("request 17")).record(lake)
        return bool(Erasure.read_all(lake))

    def _sending(self, delivery):
        def send():
            self._senders.send(delivery, f"{delivery.id}-{len(self._senders.sent)}")
            return True

        return send

    def _has_loaded_may(self):
        is_accepted = Ledger(self._lake).find("invoice", _MAY.id)
        return is_accepted and not read_environment_health(self._cloud.environment).is_behind

    def _decisions(self, kind, of=None):
        chain.finish(self._lake)
        found = (each for each in read_decisions(self._lake) if each.kind == kind)
        return [each for each in found if of is None or each.decision.delivery == of.id]

    def _signature(self, reason):
        now = self._cloud.environment.clock()
        return Signature(reason=reason, decided_by="a person", decided_at=now)

    @property
    def _leases(self):
        return self._cloud.environment.leases
