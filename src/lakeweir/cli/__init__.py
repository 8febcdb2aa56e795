"""The `weir` command. Each command imports what it needs, so that start-up stays fast."""

import pkgutil
import sys
from importlib import import_module

from lakeweir.cli import breaks, cloud, commands, process
from lakeweir.cli.app import narrowed

# Importing a module registers its commands.
for _package in (commands, breaks, cloud):
    for _module in pkgutil.iter_modules(_package.__path__, f"{_package.__name__}."):
        import_module(_module.name)


def main() -> None:
    process.watch_for_ctrl_c()
    process.stop_blas_spinning()
    with process.less_garbage_collection():
        narrowed(sys.argv[1:])(prog_name="weir", obj={"owns_process": True})
