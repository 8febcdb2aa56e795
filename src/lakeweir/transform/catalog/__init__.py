"""The data catalog: each table's and column's meaning, lineage and class of personal data."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
