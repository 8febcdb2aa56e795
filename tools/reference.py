"""Writes the manual's reference pages for commands, settings and causes, from the code.

`make generated` runs it. The pages' own words are in `tools/templates/`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import jinja2
import typer.main
import yaml
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from lakeweir.cli.app import app
from lakeweir.core.causes import Cause, Group
from lakeweir.project.parsing.json_schema import field_docstrings
from lakeweir.project.pulls.parts import Secret
from lakeweir.project.settings.environments import Settings

FOLDER = Path(__file__).parents[1] / "docs/reference"
_TEMPLATES = Path(__file__).with_name("templates")
_COMMON_FROM = 3
"""An option that this many commands describe alike is described only once."""
_TYPES: dict[object, str] = {
    str: "text",
    int: "integer",
    Decimal: "number",
    bool: "boolean",
    date: "date",
    timedelta: "duration",
    Secret: "`{secret: NAME}`",
}


@dataclass(frozen=True)
class Parameter:
    """An argument or an option of a command."""

    name: str
    usage: str
    meaning: str


@dataclass(frozen=True)
class Command:
    name: str
    meaning: str
    parameters: tuple[Parameter, ...]


@dataclass(frozen=True)
class Setting:
    key: str
    kind: str
    default: str
    meaning: str


@dataclass(frozen=True)
class Section:
    """One mapping of `weir.yml`, such as `environments.NAME.mail`."""

    path: str
    meaning: str
    settings: tuple[Setting, ...]


def pages() -> dict[str, str]:
    """Render each page, by its file's name."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    values: dict[str, dict[str, object]] = {
        "commands.md": _command_values(),
        "settings.md": {"sections": sections()},
        "causes.md": {"groups": {g: [c for c in Cause if c.group is g] for g in Group}},
    }
    return {name: templates.get_template(f"{name}.jinja").render(v) for name, v in values.items()}


def _command_values() -> dict[str, object]:
    weir = typer.main.get_command(app)
    everywhere = [_parameter(each) for each in weir.params]
    commands = [*_commands("weir", weir, {each.name for each in weir.params})]
    uses = Counter((p.name, p.meaning) for each in commands for p in each.parameters)
    common = {
        name: meaning
        for (name, meaning), count in sorted(uses.items(), key=lambda use: use[1])
        if count >= _COMMON_FROM and meaning and name.startswith("-")
    }
    notes = yaml.safe_load((_TEMPLATES / "command_notes.yml").read_text("utf-8"))
    if unknown := notes.keys() - {each.name for each in commands}:
        raise ValueError(f"command_notes.yml names commands that do not exist: {sorted(unknown)}")
    return {"everywhere": everywhere, "common": common, "commands": commands, "notes": notes}


def _commands(name: str, command: Any, left_out: set[str | None]) -> Iterator[Command]:
    """Yield the commands below a group. Typer keeps their class private, hence `Any`."""
    if hasattr(command, "commands"):
        for word, each in sorted(command.commands.items()):
            yield from _commands(f"{name} {word}", each, left_out)
    else:
        own = (each for each in command.params if each.name not in left_out)
        ordered = sorted(own, key=lambda each: each.param_type_name != "argument")
        yield Command(name, _one_line(command.help), tuple(map(_parameter, ordered)))


def _parameter(given: Any) -> Parameter:
    name = "|".join([*given.opts, *given.secondary_opts])
    if given.param_type_name == "argument":
        name = usage = given.metavar or given.name.upper() + ("" if given.nargs == 1 else "...")
    elif given.is_flag:
        usage = name
    else:
        choices = "|".join(given.type_descriptor.choices or ())
        word = "N" if given.bare_type() in ("int", "float") else "TEXT"
        usage = f"{name} {given.metavar or choices or word}"
    meaning = re.sub(r"\[default: (.*)\]", r"Default: \1.", given.help or "")
    if given.default is not None and given.default is not False:
        meaning += f" Default: {given.opts[0] if given.default is True else given.default}."
    is_bare = given.required or name.startswith("[")
    return Parameter(name, usage if is_bare else f"[{usage}]", _one_line(meaning))


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def sections() -> list[Section]:
    """Describe `weir.yml`. A model that stands in two places is described at the first."""
    paths: dict[type[BaseModel], str] = {Settings: ""}
    found: list[Section] = []
    while len(found) < len(paths):  # Describing a model adds the models inside it to `paths`.
        model, path = [*paths.items()][len(found)]
        meanings, settings = field_docstrings(model), []
        for name, field in model.model_fields.items():
            key = field.alias or name
            kind = _kind(field.annotation, f"{path}.{key}".lstrip("."), paths)
            settings.append(Setting(key, kind, _default(field), _one_line(meanings.get(name))))
        found.append(Section(path, _one_line(model.__doc__), tuple(settings)))
    return sorted(found, key=lambda section: section.path)


def _kind(annotation: Any, path: str, paths: dict[type[BaseModel], str]) -> str:
    """Name a type in words, or link to its section."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, UnionType):
        (only,) = parts[:1] if origin is Annotated else set(parts) - {NoneType}
        return _kind(only, path, paths)
    if origin is tuple:
        return f"list of {_kind(parts[0], path, paths)}"
    if origin is dict:
        return f"{_kind(parts[1], f'{path}.NAME', paths)} for each name"
    if origin is Literal:
        return ", ".join(f"`{word}`" for word in parts)
    if annotation in _TYPES:
        return _TYPES[annotation]
    return f"[section](#{paths.setdefault(annotation, path).replace('.', '').lower()})"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value in (None, (), {}) or isinstance(value, BaseModel):
        return ""
    return f"default `{str(value).lower() if isinstance(value, bool) else value}`"


if __name__ == "__main__":
    for file_name, page in pages().items():
        (FOLDER / file_name).write_text(page, "utf-8")
