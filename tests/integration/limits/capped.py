"""One child process, with little memory and processor time, that sweeps or loads projects."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

from lakeweir.core.errors import ConfigError
from tests.unit.ingest.dock import Dock

MEMORY = 1536 * 2**20
SECONDS = 60
"""Of the processor's time, for each sweep. Without the limits, these inputs take hours."""


class Capped:
    def __init__(self):
        self._child = None

    def sweep(self, dock):
        """Each delivery's cause and detail, or the project's faults under `problems`."""
        if self._child is None or self._child.poll() is not None:
            self._child = subprocess.Popen(
                [sys.executable, "-m", __spec__.name],
                cwd=Path(__file__).parents[3],
                # Arrow's own allocator sets aside a gigabyte at a time, which the cap would count.
                env=os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system", "OMP_NUM_THREADS": "2"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        print(dock.root, file=self._child.stdin, flush=True)
        answer = self._child.stdout.readline()
        assert answer, f"it ended with status {self._child.wait()}"
        return json.loads(answer)

    def close(self):
        if self._child:
            self._child.communicate()


def _serve():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    for root in sys.stdin:
        used = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
        _, hard = resource.getrlimit(resource.RLIMIT_CPU)
        resource.setrlimit(resource.RLIMIT_CPU, (int(used) + SECONDS, hard))
        try:
            attempts = Dock(root.rstrip("\n"), None).sweep().attempts
            answer = {each.delivery: [each.cause, each.detail] for each in attempts}
        except ConfigError as error:
            answer = {"problems": str(error)}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
