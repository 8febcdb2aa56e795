"""Packages, deploys and rebuilds an environment, asking before anything is spent or destroyed."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lakeweir.app.session.azure import AzureSession
from lakeweir.app.session.local import LocalSession
from lakeweir.cloud.deploy import (
    Deployment,
    Package,
    Plan,
    Preview,
    Pricing,
    Rollout,
    build_package,
    manual,
    plan_deployment,
    require_own_groups,
    require_programs,
    require_release,
    require_suitable_offer,
)
from lakeweir.cloud.generations import has_had_a_workspace
from lakeweir.cloud.runs import Replay, comparison_path, read_comparison
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.guard.generation import Generation, read_generation
from lakeweir.project.scaffold import ensure_operations
from lakeweir.transform.check import check_models


def package(session: LocalSession, out: Path) -> Package:
    check_models(session.loaded, session.laptop.dbt_target())
    return build_package(session.loaded, out)


class Deployer:
    def __init__(self, session: AzureSession, deployment: Deployment) -> None:
        self._session, self._deployment, self.pricing = session, deployment, deployment.pricing

    def plan(self) -> Preview:
        return plan_deployment(self._deployment, may_rebuild=False)

    def plan_rebuild(self, before: Generation | None) -> Preview:
        """Plan a new workspace. Fails if `before` still exists, and its tables have been built."""
        lake, preview = self._session.lake, plan_deployment(self._deployment, may_rebuild=True)
        if not (before and preview.is_recorded) or Replay.pending(lake, before):
            return preview
        earlier = ""
        if comparison := read_comparison(lake, before):
            earlier = (
                f" When it was rebuilt, its totals compared as {comparison.status}: "
                f"see {comparison_path(before)} in the lake."
            )
        raise UsageError(
            f"{self._session.env} still has its workspace.{earlier} `weir deploy` updates it, and "
            "`weir run --full-refresh` builds its tables again."
        )

    def apply(self, preview: Preview, then: str = "") -> Generation | None:
        """Ask for consent, and apply the plans. `then` is added to the question."""
        session = self._session

        def confirm(plan: Plan) -> None:
            lost = "".join(f"\n  {address}" for address in plan.losses)
            session.require_consent(f"The plan for {plan.stack} also destroys:{lost}\n")

        session.require_consent(
            f"This applies the plans to {session.env}, which is billed, and publishes the project."
            + then
        )
        generation = Rollout(self._deployment, preview, confirm).run()
        with session.guarding.guard() as guard:
            self.pricing.store(guard.memory, preview.plans)
        return generation

    def publish_guard(self) -> Generation | None:
        return manual.publish_guard(self._deployment)

    def publish_all(self) -> Generation:
        session, generation = self._session, manual.publish_all(self._deployment)
        with session.guarding.guard() as guard:
            # Publishing the job has undone what the kill switch had changed in it.
            if latch := guard.facts().switch.latch:
                guard.kill(latch.reason)
                holds = "The kill switch still holds. `weir guard resume` lifts it."
                session.note(session.advice(holds))
            self.pricing.store(guard.memory, {})
        return generation


@contextmanager
def open_deployer(session: AzureSession, command: str) -> Iterator[Deployer]:
    """Check what a deployment needs, and build the package. `command` is named in errors."""
    if outdated := require_release(session.layout):
        session.note(outdated)
    environment = session.environment
    from lakeweir.app.bootstrap.management import open_azure  # `weir package` needs no Azure SDK.

    environment.require_policy()
    if not environment.settings.region:
        raise UsageError(f"Set environments.{session.env}.region in weir.yml to an Azure region.")
    require_programs("terraform", "az", "databricks")
    azure = open_azure(environment.settings, session.credential, is_patient=True)
    if limit := require_suitable_offer(azure):
        session.note(limit)
    require_own_groups(azure, session.settings.name, session.env)
    check_models(session.loaded, session.laptop.dbt_target())
    if ensure_operations(session.layout):
        session.note("Wrote infra/ and runbooks/, which this project did not have. Commit them.")
    # A new folder each time, since the Databricks CLI keeps a workspace's state beside the bundle.
    with tempfile.TemporaryDirectory(prefix="weir-") as folder:
        try:
            built, pricing = (
                build_package(session.loaded, Path(folder)),
                Pricing(environment, azure),
            )
            given = session.layout, environment, built, azure, pricing, session.note_step
            yield Deployer(session, Deployment(*given))
        except ServiceError as error:
            raise ServiceError(f"{error}\n`weir {command}` is safe to run again.") from error


def require_rebuildable(session: AzureSession) -> Generation | None:
    """Fail unless a rebuild is allowed, and return the current generation record, if any."""
    require_release(session.layout)
    if not has_had_a_workspace(session.lake):
        raise UsageError(f"{session.env} has never had a workspace. `weir deploy` makes the first.")
    before = read_generation(session.lake)
    if why := session.environment.why_nothing_may_be_built(before):
        raise UsageError(why)
    return before
