"""The repository's Terraform as text, and as python-hcl2 reads it."""

from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache

import hcl2

from tests.integration.infra.toolchain import ROOT

_PLAINLY = hcl2.SerializationOptions(
    strip_string_quotes=True, explicit_blocks=False, with_comments=False
)


@dataclass
class Source:
    files: dict
    """Text, by path from the repository's root."""

    @classmethod
    def read(cls):
        patterns = ("infra/*/*/*.tf", "infra/envs/*/*.tfvars", "runbooks/*.md")
        files = (file for pattern in patterns for file in ROOT.glob(pattern))
        return cls({file.relative_to(ROOT).as_posix(): file.read_text() for file in files})

    def tfvars(self, environment, stack):
        return _parsed(self.files.get(f"infra/envs/{environment}/{stack}.tfvars", ""))

    def blocks(self, kind, folder="*"):
        for path, text in self.files.items():
            if fnmatch(path, f"infra/*/{folder}/*.tf"):
                yield from _parsed(text).get(kind, ())

    def named(self, kind, folder="*"):
        """Name and body, of variables, outputs or locals."""
        return [each for block in self.blocks(kind, folder) for each in block.items()]

    def resources(self, of_type="*", folder="*"):
        """Address and body."""
        return [
            (f"{kind}.{name}", body)
            for kind, by_name in self.named("resource", folder)
            for name, body in by_name.items()
            if fnmatch(kind, of_type)
        ]

    def local(self, stack, name):
        return dict(self.named("locals", stack))[name]


@cache
def _parsed(text):
    return hcl2.loads(text, serialization_options=_PLAINLY)
