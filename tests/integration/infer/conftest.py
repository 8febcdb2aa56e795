from tests.unit.ingest.infer.conftest import project, proposal, rules  # noqa: F401
