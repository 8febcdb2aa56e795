"""Create a new project, empty or from an example, for the `weir init` command."""

import re
import shutil
from importlib.resources import files
from pathlib import Path

from lakeweir.core.errors import UsageError, suggest
from lakeweir.project.files import template_files, write_whole
from lakeweir.project.layout import Layout
from lakeweir.project.scaffold.release import Release, base_of, installed_release, save_base

# Each example's folder in a checkout, and the parts of that folder which are the project.
EXAMPLES = {
    "lumen-ridge": (".", ("weir.yml", "powerbi.yml", "rules", "catalog", "dbt", "generators")),
    "online-retail": ("examples/online-retail", (".",)),
}


def create_project(folder: Path, example: str | None, *, workflows: bool = False) -> Layout:
    """Write a project into a new or an existing folder, but never over a file."""
    layout = Layout(folder.resolve())
    name = _dbt_name(layout.root.name)
    wanted = {".gitignore": _starter("gitignore", name)}
    if example is None:
        wanted["weir.yml"] = _starter("weir.yml", name)
        wanted["rules/example.yml"] = _starter("rules.yml", name)
        wanted["dbt/dbt_project.yml"] = _starter("dbt_project.yml", name)
    template = _example_files(example) if example else {}
    if layout.root.is_file():
        raise UsageError(f"{folder} is a file. Name a folder for the project.")
    if taken := [
        p for p in (*wanted, *template) if p != ".gitignore" and (layout.root / p).exists()
    ]:
        raise UsageError(f"{folder} already has {', '.join(taken[:3])}. Choose another folder.")

    parents = {(layout.root / path).parent for path in (*wanted, *template)}
    for needed in (*parents, layout.landing, layout.dbt / "models"):
        needed.mkdir(parents=True, exist_ok=True)
    for path, content in wanted.items():
        with (layout.root / path).open("a", encoding="utf-8") as file:
            file.write(f"\n{content}" if file.tell() else content)
    for path, source in template.items():
        shutil.copyfile(source, layout.root / path)
    release = installed_release(workflows=workflows)
    if (layout.infra / "stacks").exists():  # It is left as it is, for `weir upgrade` to merge.
        base = base_of(layout)
        rest = {p: text for p, text in release.files.items() if not p.startswith("infra/")}
        _give(layout, base.changed(files=base.files | rest), rest)
    else:
        _give(layout, release, release.files)
    return layout


def ensure_operations(layout: Layout) -> bool:
    """Write Terraform and runbooks into a project without them. Return whether it did."""
    if (layout.infra / "stacks").exists():
        return False
    # What is there already keeps its base, so that `weir upgrade` can still merge it.
    kept = {p: text for p, text in base_of(layout).files.items() if (layout.root / p).exists()}
    release = installed_release()
    _give(layout, release.changed(files=release.files | kept), release.files)
    return True


def _give(layout: Layout, base: Release, texts: dict[str, str]) -> None:
    save_base(layout, base)
    for path, text in texts.items():
        if not (layout.root / path).exists():
            write_whole(layout.root / path, text)


def ensure_dbt_project(layout: Layout, name: str) -> None:
    """Write `dbt_project.yml` if it is missing, so that `weir.yml` and rules are enough."""
    file = layout.dbt / "dbt_project.yml"
    if not file.exists():
        write_whole(file, _starter("dbt_project.yml", _dbt_name(name)))


def _dbt_name(text: str) -> str:
    name = re.sub("[^a-z0-9]+", "_", text.lower()).strip("_")
    # dbt has packages of its own, and YAML reads a few words as something else.
    is_usable = name[:1].isalpha() and not re.match("dbt|(yes|no|on|off|true|false|null)$", name)
    return name if is_usable else f"weir_{name}".rstrip("_")


def _starter(file: str, name: str) -> str:
    return (files(__package__) / "starter" / file).read_text("utf-8").replace("NAME", name)


def _example_files(example: str) -> dict[str, Path]:
    if example not in EXAMPLES:
        raise UsageError(f"No example {example!r}; {suggest(example, EXAMPLES)}")
    return template_files(example, *EXAMPLES[example])
