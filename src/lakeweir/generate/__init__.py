"""Running a project's generators of synthetic data, and scoring a run against their answer key.

A generator is a module in `generators/` with a function `generate(request, sender)`.
"""
