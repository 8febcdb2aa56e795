"""Bronze files that no ledger record names, which a crashed Function leaves with their values."""

from datetime import timedelta

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.pipeline.steps.erase import EraseStep
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.integration.erasure.store import open_store


def test_in_azure_a_new_one_is_spared_and_a_run_falls_due_to_delete_it(tmp_path):
    (file := tmp_path / "bronze/sale/left.parquet").parent.mkdir(parents=True)
    file.write_text("Ada")
    lake = FolderStore(tmp_path)
    written = lake.stat("bronze/sale/left.parquet").modified
    project = load_project(Layout(open_store(tmp_path / "store").root))

    def next_due_after(minutes):
        step = EraseStep(
            project, lake, None, None, lambda: written + timedelta(minutes=minutes), "dev"
        )
        step.delete_dropped()
        return step.next_due()

    assert (next_due_after(5), file.exists()) == (written + timedelta(hours=1), True)
    assert (next_due_after(61), file.exists()) == (None, False)
