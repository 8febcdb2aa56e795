"""BokehJS, as its own Python package carries it. Importing that would cost a second for nothing."""

from importlib.util import find_spec
from pathlib import Path

from lakeweir.core.errors import ServiceError

_BUNDLES = ("bokeh.min.js", "bokeh-api.min.js")


def chart_library() -> list[str]:
    """Each bundle begins with its licence."""
    spec = find_spec("bokeh")
    package = Path(spec.origin).parent if spec and spec.origin else None
    # The folder has moved between releases.
    folders = [package / "server/static/js", package / "static/js"] if package else []
    for folder in folders:
        if all((folder / name).is_file() for name in _BUNDLES):
            return [(folder / name).read_text(encoding="utf-8") for name in _BUNDLES]
    raise ServiceError("The report's charts need the package bokeh. Install Lakeweir again.")
