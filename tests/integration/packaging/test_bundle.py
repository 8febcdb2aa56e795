import pytest

from lakeweir.cloud.deploy.package.wheelhouse import PYTHON
from tests.integration.packaging.bundle import GIVEN, deployed

PYTHON_OF_ENVIRONMENT = {"2": "3.11.10", "3": "3.12.3", "4": "3.12.3"}


@pytest.fixture(params=["dev", "prod"])
def target(request):
    return request.param


@pytest.fixture
def job(packaged, target):
    return deployed(packaged["bundle"], target, **GIVEN)[1]


def test_it_is_serverless_and_takes_the_wheel_beside_it(job, packaged):
    (task,), (environment,) = job.tasks, job.environments
    assert not any((job.job_clusters, task.new_cluster, task.existing_cluster_id))
    assert task.environment_key == environment.environment_key
    assert PYTHON_OF_ENVIRONMENT[environment.spec.environment_version] == PYTHON
    (pattern,) = environment.spec.dependencies
    found = (packaged["bundle"] / "jobs").glob(pattern)
    assert [wheel.resolve() for wheel in found] == [packaged["wheel"]]


def test_a_run_has_a_time_limit_and_cost_tags(job, target):
    assert 0 < job.tasks[0].timeout_seconds <= job.timeout_seconds <= 3 * 3600
    assert job.tags == {"application": "lakeweir", "environment": target}


def test_only_the_launcher_starts_and_retries_runs_one_at_a_time(job):
    (task,), (permission,) = job.tasks, job.permissions
    assert (job.max_concurrent_runs, job.queue.enabled) == (1, False)
    assert not any((job.schedule, job.trigger, job.continuous))
    assert (task.max_retries, task.disable_auto_optimization) == (0, True)
    assert permission.as_dict() == {"service_principal_name": "the-app", "level": "CAN_MANAGE_RUN"}


def test_the_task_is_told_its_environment_its_credential_and_the_launch(job, target):
    assert [parameter.name for parameter in job.parameters] == ["token"]
    assert job.tasks[0].python_wheel_task.named_parameters == {
        "packages": f"/Workspace/Users/the-pipeline/.bundle/lakeweir/{target}/files/packages",
        "environment": target,
        "credential": "lake",
        "token": "{{job.parameters.token}}",
    }


def test_it_runs_as_a_service_principal_and_must_be_given_one(packaged, target):
    settings, job = deployed(packaged["bundle"], target, **GIVEN)
    assert settings.get("mode") == {"dev": None, "prod": "production"}[target]
    assert job.run_as.as_dict() == {"service_principal_name": "the-pipeline"}
    with pytest.raises(KeyError, match="service_principal"):
        deployed(packaged["bundle"], target, credential="lake", launcher="the-app")


def test_an_environment_of_another_name_gets_a_job_of_its_own(packaged, target):
    settings, job = deployed(packaged["bundle"], target, environment="staging", **GIVEN)
    assert settings["workspace"]["root_path"].endswith("/staging")
    assert job.name == "lakeweir-staging"
    assert job.tasks[0].python_wheel_task.named_parameters["environment"] == "staging"
