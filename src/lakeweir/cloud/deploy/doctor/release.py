"""Checks that a project's Terraform and runbooks are those of the installed release."""

from lakeweir.cloud.deploy.doctor.findings import Finding, failed, passed
from lakeweir.core.errors import UsageError
from lakeweir.project.layout import Layout
from lakeweir.project.scaffold import TERRAFORM
from lakeweir.project.upgrade import plan_upgrade, stops_in
from lakeweir.reconcile.results import Verdict

_FIX = "weir upgrade"


def check_release(layout: Layout) -> Finding:
    """Fail if the project's Terraform is behind the installed release, or half upgraded."""
    try:
        upgrade = plan_upgrade(layout)
    except UsageError as error:
        return failed(str(error))
    installed = f"the installed Lakeweir, {upgrade.target.version}"
    unresolved = [change.path for change in upgrade.conflicts if not change.is_written]
    if in_infra := [path for path in unresolved if path.startswith("infra/")]:
        return failed(f"An upgrade has left a conflict in {', '.join(in_infra)}.", _FIX)
    if stops_in(layout):
        return failed("An upgrade of infra/ has not been finished.", _FIX)
    if any(change.path.startswith(TERRAFORM) for change in upgrade.writes):
        return failed(f"infra/ is behind {installed}, which needs its own Terraform.", _FIX)
    if behind := sorted({*unresolved, *(change.path for change in upgrade.writes)}):
        more = f" and {len(behind) - 1} more are" if behind[1:] else " is"
        return Finding(Verdict.PASS, f"{behind[0]}{more} behind {installed}.", (_FIX,))
    return passed(f"Nothing is behind {installed}.")


def require_release(layout: Layout) -> str | None:
    """Stop a deployment with outdated Terraform. Returns a warning if other files are outdated."""
    finding = check_release(layout)
    message = " ".join((finding.detail, *(f"Run `{command}`." for command in finding.fix)))
    if finding.status == Verdict.FAIL:
        raise UsageError(f"{message} Nothing was changed.")
    return message if finding.fix else None
