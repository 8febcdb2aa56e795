"""`weir source add`: propose rules and a catalog entry from a sample. Start at `proposal.py`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
