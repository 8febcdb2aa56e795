"""What scripts, schedulers and generators may rely on, one fact to a line.

`python -m tests.e2e.release.surface` adds what is new to `surface.txt`, and never removes a line.
"""

import dataclasses
import inspect
import re
from pathlib import Path
from typing import get_args

import typer.main

import lakeweir.api
import lakeweir.generate
from lakeweir.cli.app import app
from lakeweir.core.causes import Cause

SNAPSHOT = Path(__file__).with_name("surface.txt")


def commands(command=None, name="weir"):
    """Each that can be run, by its words."""
    command = command or typer.main.get_command(app)
    if not hasattr(command, "commands"):
        return {name: command}
    found = (commands(each, f"{name} {word}") for word, each in command.commands.items())
    return dict(sorted(pair for each in found for pair in each.items()))


def shared_options():
    return typer.main.get_command(app).params


def surface():
    return {*_of_commands(), *_of_python(), *(f"cause {cause}" for cause in Cause)}


def recorded():
    return set(SNAPSHOT.read_text("utf-8").splitlines())


def _of_commands():
    shared = {option.name for option in shared_options()}
    yield from _of_parameters("weir", shared_options())
    for name, command in commands().items():
        required = [each for each in command.params if each.required]
        needed = [each.opts[0] for each in required if each.param_type_name == "option"]
        yield " ".join([f"{name}: needs {len(required) - len(needed)} arguments", *sorted(needed)])
        yield from _of_parameters(name, [p for p in command.params if p.name not in shared])


def _of_parameters(name, parameters):
    arguments = [each for each in parameters if each.param_type_name == "argument"]
    for each in parameters:
        default = "" if each.default in (None, False) else f", by default {each.default}"
        if each in arguments:
            more = "" if each.nargs == 1 else ", repeated"
            yield f"{name}: argument {arguments.index(each) + 1} is {word_for(each)}{more}{default}"
        else:
            takes = "is a flag" if each.is_flag else "takes a value"
            yield from (f"{name}: {option} {takes}{default}" for option in each.opts)
            yield from (f"{name}: {option} {takes}" for option in each.secondary_opts)


def word_for(parameter):
    return " ".join(re.findall("[A-Z]+", (parameter.metavar or parameter.name).upper()))


def _of_python():
    for module, name in ((m, n) for m in (lakeweir.api, lakeweir.generate) for n in m.__all__):
        public, place = getattr(module, name), f"{module.__name__}.{name}"
        if not inspect.isclass(public):
            yield from (f"{place}: may be {value!r}" for value in get_args(public))
            continue
        if module is lakeweir.api:
            bases = (base.__name__ for base in public.__mro__[1:])
            yield from (f"{place} is a {base}" for base in bases if base in module.__all__)
            yield from _of_signature(place, public is module.Lakehouse and public.__init__)
        if dataclasses.is_dataclass(public):
            yield from (f"{place}.{field.name}" for field in dataclasses.fields(public))
        for member, value in vars(public).items():
            if not member.startswith("_"):
                yield f"{place}.{member}"
                yield from _of_signature(f"{place}.{member}", value)


def _of_signature(place, function):
    if inspect.isfunction(function):
        _, *parameters = inspect.signature(function).parameters.values()
        yield f"{place}: needs {sum(each.default is each.empty for each in parameters)} arguments"
        for n, each in enumerate(parameters, 1):
            if place.startswith("lakeweir.api.") and each.kind is each.KEYWORD_ONLY:
                yield f"{place}: takes {each.name}, by default {each.default!r}"
            else:
                yield f"{place}: argument {n} is {each.name}"


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(recorded() | surface())), "utf-8")
