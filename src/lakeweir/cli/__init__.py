"""The `weir` command. Each command imports what it needs, so that the quick ones start quickly."""

import sys

from lakeweir.cli import (  # noqa: F401
    break_decisions,
    breaks,
    catalog,
    compiling,
    ctrl_c,
    deliver,
    deliveries,
    demo,
    deploy,
    doctor,
    explain,
    guard,
    package,
    powerbi,
    projects,
    pull,
    quarantine,
    queries,
    rebuild,
    report,
    runs,
    sample,
    smoke,
    source,
    upgrade,
    verify,
)
from lakeweir.cli.app import narrowed
from lakeweir.cli.process import spare_idle_cores, sparing_the_collector


def main() -> None:
    ctrl_c.listen()
    spare_idle_cores()
    with sparing_the_collector():
        narrowed(sys.argv[1:])(prog_name="weir", obj={"owns_process": True})
