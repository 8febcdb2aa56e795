"""Typing a page's commands. `weir` runs in this process, which spares it the import of dbt."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from tests.lakehouse import weir


class Terminal:
    def __init__(self, monkeypatch, folder):
        self.status, self._monkeypatch = 0, monkeypatch
        monkeypatch.chdir(folder)
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def type(self, command):
        """Gives what it printed."""
        match shlex.split(command, comments=True):
            case "weir", *arguments:
                said = weir(*arguments)
                self.status = said.status
                return said.out + said.err
            case "cd", folder:
                os.chdir(folder)
            case "read", *_, name:
                assert name in os.environ, "The test sets what a reader would paste."
            case "export", assignment, *_:
                name = assignment.partition("=")[0]
                self._monkeypatch.setenv(name, self._shell(f'{command}\nprintf %s "${name}"'))
            case _:
                return self._shell(command)
        return ""

    def paste(self, block, *, statuses=(0,)):
        """Gives what the last command printed. None may end with another status."""
        for command in block.replace(" && ", "\n").splitlines():
            printed = self.type(command)
            assert self.status in statuses, f"$ {command}\n{printed}"
        return printed

    def _shell(self, command):
        return subprocess.check_output(f"(exit {self.status}); {command}", shell=True, text=True)
