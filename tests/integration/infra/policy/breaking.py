"""Ways to break a copy of an estate. Each refuses to change nothing."""

from copy import deepcopy
from dataclasses import replace

RULES = {}
"""Each rule's breakages."""


def broken_by(*breakages):
    def register(rule):
        RULES[rule] = breakages
        return rule

    return register


def edit(path, old, new):
    def breakage(estate):
        text = estate.source.files[f"infra/{path}"]
        assert old in text
        estate.source.files[f"infra/{path}"] = text.replace(old, new, 1)

    return breakage


def write(path, text):
    return lambda estate: estate.source.files.update({f"infra/{path}": text})


def remove(path):
    return lambda estate: estate.source.files.pop(path)


def change(address, path, value):
    """A value that is a function is given the estate."""

    def breakage(estate):
        *blocks, key = path.split(".")
        resource = estate.at(address)[0]
        holder = resource[".".join(blocks)] if blocks else resource.values
        holder = holder[0] if isinstance(holder, list) else holder
        new = value(estate) if callable(value) else value
        assert holder[key] != new
        holder[key] = new

    return breakage


def point(address, argument, source):
    """Has the argument taken from another resource."""
    return lambda estate: estate.at(address)[0].expressions[argument].update(references=[source])


def drop(address):
    return lambda estate: estate.resources.remove(estate.at(address)[0])


def duplicate(address, **values):
    def breakage(estate):
        copy = deepcopy(estate.at(address)[0])
        estate.resources.append(replace(copy, values=copy.values | values))

    return breakage
