"""Run a project's generators of synthetic data, and score a run against their answer key.

A generator is a module in `generators/` with a function `generate(request, sender)`. What it is
given is all of Lakeweir's Python that is public.
"""

from lakeweir.generate.answers import Kind
from lakeweir.generate.sender import Mishap, Request, Sender

__all__ = ["Kind", "Mishap", "Request", "Sender"]
