"""Reading a laptop's secrets from environment variables."""

import os

from lakeweir.core.errors import UsageError


class Variables:
    def read(self, name: str) -> str:
        if name not in os.environ:
            raise UsageError(f"The secret {name} is not set. Export it as an environment variable.")
        return os.environ[name]
