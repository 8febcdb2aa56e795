"""A Databricks workspace: sign-in, jobs, the SQL warehouse and compute."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
