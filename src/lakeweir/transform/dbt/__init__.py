"""Runs dbt, validates and traces a project's models, and generates Lakeweir's dbt files."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
