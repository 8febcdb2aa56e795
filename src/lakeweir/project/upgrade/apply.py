"""Write an upgrade's changes, in an order that is safe to interrupt and run again."""

from pathlib import Path

from lakeweir.project.files import styled_like, write_whole
from lakeweir.project.layout import Layout
from lakeweir.project.scaffold.release import save_base
from lakeweir.project.upgrade.plan import Action, Change, Upgrade

_STOP = "unfinished_upgrade.tf"


def apply_upgrade(layout: Layout, upgrade: Upgrade) -> None:
    if upgrade.writes:
        save_base(layout, upgrade.begun)
    if _touches_infra(upgrade.writes + upgrade.conflicts):
        stop = Path(__file__).with_name(_STOP).read_bytes()
        for stack in {file.parent for file in layout.infra.glob("stacks/*/*.tf")}:
            write_whole(stack / _STOP, stop)
    # Removals come last, since an emptied folder would be taken for one that the user deleted.
    for change in sorted(upgrade.writes, key=lambda change: change.after is None):
        _write(layout, change)
    save_base(layout, upgrade.target)
    if not _touches_infra(upgrade.conflicts):
        for file in stops_in(layout):
            file.unlink()


def stops_in(layout: Layout) -> list[Path]:
    """List the files that make each stack's Terraform plan fail while it is half upgraded."""
    return list(layout.infra.glob(f"stacks/*/{_STOP}"))


def _touches_infra(changes: list[Change]) -> bool:
    return any(change.path.startswith("infra/") for change in changes)


def _write(layout: Layout, change: Change) -> None:
    file = layout.root / change.path
    if change.after is None:
        file.unlink()
    elif change.before is None:
        write_whole(file, change.after)
    else:
        old = file.read_bytes()
        if change.action != Action.REPLACED:
            write_whole(layout.upgrade_backups / change.path, old)
        write_whole(file.resolve(), styled_like(old, change.after))
