"""Serverless compute: what happens when the jobs API starts a run."""

import os
import subprocess
import sys
import threading
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from lakeweir.app import job
from lakeweir.core.errors import ServiceError
from lakeweir.project.files import write
from lakeweir.transform.project_files import project_files
from tests.standins.azure.identity import DATABRICKS, token_for
from tests.standins.databricks.connector import connect_dbt_to_stand_in
from tests.standins.databricks.jobs import CREDENTIAL

_MAIN = """
import runpy
from tests.standins.databricks.connector import connect_dbt_to_stand_in
connect_dbt_to_stand_in()
runpy.run_module("lakeweir_job")
"""


class JobRunner:
    """Runs the project as it is now, in this process, which has dbt loaded already."""

    def __init__(self, cloud, credential=CREDENTIAL):
        self.credential, self._cloud, self._threads = credential, cloud, []
        self._signed_in = {
            "DATABRICKS_HOST": cloud.server.url,
            "DATABRICKS_TOKEN": token_for(DATABRICKS).token,
            "DATABRICKS_AUTH_TYPE": "pat",
        }
        cloud.jobs.on_start = self._start

    def finish(self):
        """Waits for the run that is under way, and gives how it ended."""
        self._threads.pop().join()
        return self._cloud.jobs.runs[-1].ending

    def _start(self, run):
        options = {"environment": "dev", "credential": self.credential} | run.parameters
        arguments = [f"--{name}={value}" for name, value in options.items()]

        def carry_out():
            failure = "The test broke."
            try:
                failure = self._run(arguments)
            finally:
                run.end("RUN_EXECUTION_ERROR", failure) if failure else run.end()

        self._threads.append(thread := threading.Thread(target=carry_out))
        thread.start()

    def _run(self, arguments):
        connect_dbt_to_stand_in()
        with (
            patch.dict(os.environ, self._signed_in),
            patch("sys.argv", ["job", *arguments]),
            TemporaryDirectory() as deployed,
        ):
            write(project_files(self._cloud.project), Path(deployed))
            try:
                return job.main(Path(deployed))
            except ServiceError as error:
                return str(error)


class PackagedJobRunner(JobRunner):
    """Runs the wheel that `weir package` makes, in a process of its own."""

    def __init__(self, cloud, folder):
        super().__init__(cloud)
        self._folder = folder
        with zipfile.ZipFile(cloud.weir("package", "--json").json["wheel"]) as wheel:
            wheel.extractall(folder)

    def _run(self, arguments):
        done = subprocess.run(
            [sys.executable, "-c", _MAIN, *arguments],
            env=os.environ | self._signed_in | {"PYTHONPATH": str(self._folder)},
            capture_output=True,
            text=True,
        )
        self.log = done.stdout
        return done.stderr[-4000:] if done.returncode else None
