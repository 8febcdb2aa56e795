"""`weir verify`."""

from functools import partial
from itertools import groupby

from lakeweir.cli.app import command
from lakeweir.cli.output import count, print_json, progress_bar, say
from lakeweir.cli.session import Session


@command("verify")
def verify(session: Session) -> int:
    """Hash the archive and Bronze's files again, against the ledger. Changes and wakes nothing."""
    from lakeweir.pipeline.audit import audit

    with progress_bar() as report:
        found = audit(session.lake, partial(report, "Hashing"), session.warehouse_index())
    damage = [each.changed(next_step=session.advice(each.next_step)) for each in found.damage]
    if session.as_json:
        print_json({"ok": not damage, **vars(found), "damage": damage})
        return bool(damage)
    read = f"{count(found.files, 'file')} of {count(found.deliveries, 'delivery', 'deliveries')}"
    if not damage:
        say(f"As the ledger says: {read}, {count(found.bytes, 'byte')}.", "green")
        return 0
    say(f"Checked {read}, and found {count(len(damage), 'fault')} in {session.lake_place}:", "red")
    damage.sort(key=lambda each: each.next_step)
    for next_step, alike in groupby(damage, lambda each: each.next_step):
        for each in alike:
            owner = f" ({each.entity} {each.delivery})" if each.entity else ""
            say(f"  {each.cause}  {each.detail}{owner}")
        say(f"  {next_step}\n")
    return 1
