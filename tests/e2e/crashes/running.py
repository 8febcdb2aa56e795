"""A command as a process that says which step it is in. Its imports are made beforehand."""

import multiprocessing
import os
import resource
import signal
import sys
import time
from contextlib import contextmanager, suppress
from itertools import count
from tempfile import NamedTemporaryFile

from lakeweir.adapters.local.folder import FolderDraft, FolderStore
from lakeweir.cli import main
from lakeweir.pipeline.state.history import Journal
from tests.dbt_shortcuts import take_shortcuts

RUN = "run", "--as-of", "2026-07-01"
_WRITE = "write"
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [__name__, "dbt.cli.main", "dbt.adapters.duckdb", "tests.e2e.crashes.warm"]
)


class Running:
    def __init__(self, root, command=RUN, *, largest_file=resource.RLIM_INFINITY, dies_before=None):
        """`dies_before` numbers the write, from 1, before which it sends itself SIGKILL."""
        self.writes = 0
        self._output = NamedTemporaryFile("r")  # noqa: SIM115
        self._steps, sender = _PROCESSES.Pipe(duplex=False)
        given = root, command, sender, self._output.name, largest_file, dies_before
        self._process = _PROCESSES.Process(target=_run, args=given)
        self._process.start()
        sender.close()

    def steps(self):
        """Each as it begins."""
        with suppress(EOFError):
            while True:
                if (step := self._steps.recv()) == _WRITE:
                    self.writes += 1
                else:
                    yield step

    def signal(self, number, step, seconds):
        """That long after the step has begun, if the run gets that far."""
        if step in self.steps():
            time.sleep(seconds)
            if self._process.is_alive():
                os.kill(self._process.pid, number)

    def wait(self):
        """Gives its exit status, or minus the signal that ended it, and what it printed."""
        list(self.steps())  # A full pipe would stop it.
        self._process.join()
        with self._output:
            return self._process.exitcode, self._output.read()


def _count_writes(send, dies_before):
    numbers = count(1)

    def counted(write):
        def method(*arguments):
            if next(numbers) == dies_before:
                os.kill(os.getpid(), signal.SIGKILL)
            send(_WRITE)
            return write(*arguments)

        return method

    for owner, name in (FolderDraft, "create"), (FolderDraft, "replace"), (FolderStore, "delete"):
        setattr(owner, name, counted(getattr(owner, name)))


def _run(root, command, steps, output, largest_file, dies_before):
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), stream.fileno())
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, resource.RLIM_INFINITY))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits none.
    take_shortcuts()
    _count_writes(steps.send, dies_before)
    step = Journal.step

    @contextmanager
    def announced(journal, name):
        steps.send(name)
        with step(journal, name):
            yield
        if name == "reconcile":
            steps.send("record")

    Journal.step = announced
    sys.argv = ["weir", *command, "--project", str(root)]
    steps.send("start")
    main()
