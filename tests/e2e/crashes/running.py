"""`weir run` as a process that says which step it is in. Its imports are made beforehand."""

import multiprocessing
import os
import resource
import signal
import sys
import time
from contextlib import contextmanager, suppress
from tempfile import NamedTemporaryFile

from lakeweir.cli import main
from lakeweir.pipeline.state.history import Journal
from tests.dbt_shortcuts import take_shortcuts

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [__name__, "dbt.cli.main", "dbt.adapters.duckdb", "lakeweir.pipeline.run"]
)


class Running:
    def __init__(self, root, largest_file=resource.RLIM_INFINITY):
        self._output = NamedTemporaryFile("r")  # noqa: SIM115
        self._steps, sender = _PROCESSES.Pipe(duplex=False)
        given = root, sender, self._output.name, largest_file
        self._process = _PROCESSES.Process(target=_run, args=given)
        self._process.start()
        sender.close()

    def steps(self):
        """Each as it begins."""
        with suppress(EOFError):
            while True:
                yield self._steps.recv()

    def signal(self, number, step, seconds):
        """That long after the step has begun, if the run gets that far."""
        if step in self.steps():
            time.sleep(seconds)
            if self._process.is_alive():
                os.kill(self._process.pid, number)

    def wait(self):
        """Gives its exit status, or minus the signal that ended it, and what it printed."""
        self._process.join()
        with self._output:
            return self._process.exitcode, self._output.read()


def _run(root, steps, output, largest_file):
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), stream.fileno())
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, resource.RLIM_INFINITY))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits none.
    take_shortcuts()
    step = Journal.step

    @contextmanager
    def announced(journal, name):
        steps.send(name)
        with step(journal, name):
            yield
        if name == "reconcile":
            steps.send("record")

    Journal.step = announced
    sys.argv = ["weir", "run", "--as-of", "2026-07-01", "--project", str(root)]
    steps.send("start")
    main()
