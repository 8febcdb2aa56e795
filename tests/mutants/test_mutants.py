"""The mutants still fit the source, and the runner believes only a test that ran and failed."""

import pytest

from tests.mutants.mutant import CHECKOUT, read_mutants
from tests.mutants.trial import BROKEN, NOTICED, UNNOTICED, run_tests


@pytest.mark.parametrize("mutant", read_mutants(), ids=lambda mutant: mutant.mutation)
def test_a_mutants_old_text_stands_once_in_its_file_and_its_tests_exist(mutant):
    assert (CHECKOUT / mutant.file).read_text("utf-8").count(mutant.old) == 1
    assert mutant.noticed_by
    for file, _, name in (test.partition("::") for test in mutant.noticed_by):
        assert (f"def {name}(" if name else "def test_") in (CHECKOUT / file).read_text("utf-8")


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("def test_it(): assert 1 == 1", UNNOTICED),
        ("def test_it(): assert 1 == 2", NOTICED),
        ("def test_it(): import no_such_module", BROKEN),
        ("assert 1 == 2", BROKEN),
    ],
    ids=["a pass", "a failure", "an import error", "a collection error"],
)
def test_only_a_test_that_ran_and_failed_has_noticed(tmp_path, monkeypatch, source, verdict):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # They take most of the start.
    (tmp_path / "test_it.py").write_text(source)
    assert run_tests(tmp_path, ["test_it.py"]).verdict == verdict
