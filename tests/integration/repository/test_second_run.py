"""`make retail-twice`, with a script in place of the second `weir run`."""

import pytest

from tests.integration.repository.targets import make, path_with


@pytest.mark.parametrize(
    ("second_run", "passes"),
    [
        ("touch table", True),
        ("echo 2 > table", False),
        ("touch another", False),
        ("rm table", False),
        ("exit 1", False),
    ],
)
def test_it_passes_only_if_the_second_run_succeeds_and_changes_nothing(
    tmp_path, second_run, passes
):
    project = tmp_path / "retail"
    project.mkdir()
    (project / "table").write_text("1\n")
    path = path_with(tmp_path, weir=f"cd {project}; {second_run}")
    made = make("--assume-old=retail", "retail-twice", f"RETAIL={project}", "WEIR=weir", PATH=path)
    assert (made.returncode == 0) == passes, made.stdout
