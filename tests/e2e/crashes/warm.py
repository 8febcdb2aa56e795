"""Does once, before processes are forked, what each would spend its first second on."""

import gc
import importlib
import pkgutil

import lakeweir
from lakeweir.core.records import Deferred

_PACKAGES = ("ingest", "pipeline", "erasure", "periods", "reconcile", "transform", "project", "cli")


def _build_validators(kind):
    for each in kind.__subclasses__():
        each.model_rebuild(raise_errors=False)
        _build_validators(each)


for _name in _PACKAGES:
    _package = importlib.import_module(f"{lakeweir.__name__}.{_name}")
    for _module in pkgutil.walk_packages(_package.__path__, f"{_package.__name__}."):
        importlib.import_module(_module.name)
_build_validators(Deferred)
gc.freeze()
