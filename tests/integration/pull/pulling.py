"""A project that pulls from the loopback API, with a clock and pauses that take no time."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from lakeweir.adapters.local.locks import FileLeases
from lakeweir.adapters.local.variables import Variables
from lakeweir.core.errors import WeirError
from lakeweir.ingest.pull.puller import Puller
from lakeweir.project.load import load_project
from tests.unit.ingest.dock import RULES, Dock

LINES = "  line: {kind: lines, files_overlap: true, columns: {id: text, at: timestamp}}\n"


def payment(name, at="08:00", amount="1.00"):
    return {"id": name, "amount": Decimal(amount), "at": f"2026-06-09T{at}:00Z"}


def payments(names):
    """A minute apart."""
    return [payment(name, f"08:{minute:02}") for minute, name in enumerate(names)]


def rules_with(*pulls):
    return f"{RULES}{LINES}pull: {json.dumps([{'entity': 'payment'} | pull for pull in pulls])}"


class Pulling(Dock):
    def __init__(self, root):
        super().__init__(root)
        self.time, self.pauses = datetime(2026, 6, 9, 12, tzinfo=UTC), []
        self.leases = FileLeases(self.root / ".weir/leases")

    def declare(self, pull, **changes):
        self.write("rules/rules.yml", rules_with(pull | changes))

    def outcomes(self, *, full=False, **parts):
        """Of a pull a minute after the last."""
        self.time += timedelta(minutes=1)
        project = load_project(self.layout)
        places = self.landing, self.lake, self.leases, Variables()
        puller = Puller(project, *places, lambda: self.time, self.pauses.append)
        return list(replace(puller, **parts).pull(project.sources[0], full=full))

    def pull(self, **options):
        """Raises what the one pull failed with."""
        (outcome,) = self.outcomes(**options)
        if isinstance(outcome, WeirError):
            raise outcome
        return outcome

    def landed(self, column="id"):
        """Of every row in Bronze, once intake has taken all that is in landing."""
        assert {status for status, _ in self.verdicts().values()} <= {"accepted"}
        assert self.in_landing() == []
        return self.bronze(column)

    def has_pulled_nothing(self):
        return not self.in_landing() and not [*self.lake.list()]
