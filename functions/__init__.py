"""The Functions' triggers. What they do is in `lakeweir.app.functions`."""

from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).resolve().parents[1]


def hosted() -> ModuleType:
    """Import Lakeweir on the first call, and not while the host indexes the app.

    An import that fails during indexing leaves an app with no functions and no log. Here it
    fails every invocation instead, each with its traceback.
    """
    from lakeweir.app import functions

    return functions
