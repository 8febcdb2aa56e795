"""The runbook's own commands for a first deployment with Terraform itself."""

import os
import re
import shlex
import subprocess
from contextlib import closing

from lakeweir.app import functions
from lakeweir.guard.generation import read_generation
from tests.integration.cloud.subscribed import Subscribed
from tests.integration.infra.azure import APPLY_FLAGS
from tests.lakehouse import weir

JOB = {"job_id", "warehouse_id", "catalog", "smoke_catalog", "lake_url"}


def test_it_is_guarded_on_the_way_and_can_be_run_again(services, sail, tmp_path, monkeypatch):
    root = tmp_path / "books"
    assert weir("init", root).status == 0
    page = (root / "runbooks/first-deployment.md").read_text()
    (script,) = re.findall(r"```sh\n(\(\n.*?)```", page, re.DOTALL)
    with closing(Subscribed(root, services, sail, monkeypatch)) as cloud:
        steps = weir_commands(script, root)
        assert (weir(*next(steps)).status, read_generation(cloud.lake)) == (0, None)
        assert cloud.clis.apps

        after_the_workspace = next(steps)
        assert "unguarded" in guard_check(cloud)["detail"]
        functions.guard(root, "timer")
        found = read_generation(cloud.lake)
        assert (found.workspace_url, found.has_job) == (cloud.server.url, False)

        cloud.workspace.access.is_attached = False
        monkeypatch.setattr("lakeweir.cloud.deploy.waiting.sleep", lambda _: None)
        assert "Then run this again" in weir(*after_the_workspace).err
        steps.close()

        cloud.workspace.access.is_attached = True
        for arguments in weir_commands(script, root):
            said = weir(*arguments)
            assert said.status == 0, said.err
        assert read_generation(cloud.lake).model_dump(exclude=JOB) == found.model_dump(exclude=JOB)
        cloud.assert_guarded()
        assert guard_check(cloud)["status"] == "PASS"
        assert list(root.rglob("dev.tfstate*")) == [], "It could be moved over a newer state."


def weir_commands(script, root):
    """The script waits at each, for the caller to run in this process. Closing this fails it."""
    ask = 'weir() { echo "WEIR $*" | sed "s|\\.\\./\\.\\./\\.\\.|$PWD/&|"; read -r _; }\n'
    with subprocess.Popen(
        ["sh", "-c", ask + script.replace("sleep 600", "false")],
        cwd=root,
        env=os.environ | {"TF_CLI_ARGS_apply": f"{APPLY_FLAGS} -auto-approve"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as shell:
        for line in shell.stdout:
            if line.startswith("WEIR "):
                yield shlex.split(line)[1:]
                print(file=shell.stdin, flush=True)
    assert shell.returncode == 0


def guard_check(cloud):
    return next(c for c in cloud.dev("doctor", "--json").json["checks"] if c["check"] == "guard")
