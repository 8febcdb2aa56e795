"""Infer rules and a catalog entry from a sample, for `weir source add`. Start at `proposal.py`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
