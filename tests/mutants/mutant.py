"""The mutants, as the YAML files beside this one list them."""

from dataclasses import dataclass
from pathlib import Path

import yaml

CHECKOUT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Mutant:
    mutation: str
    file: str
    old: str
    new: str
    noticed_by: list[str]
    """Files or single tests, as pytest names them."""

    def applied_to(self, source):
        if (times := source.count(self.old)) != 1:
            raise ValueError(f"{self.file} has {self.old!r} {times} times, and not once")
        return source.replace(self.old, self.new)


def read_mutants():
    files = sorted(Path(__file__).parent.glob("*.yml"))
    return [Mutant(**entry) for file in files for entry in yaml.safe_load(file.read_text("utf-8"))]
