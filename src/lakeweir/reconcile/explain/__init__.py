"""`weir explain`: a check's difference split by cause, down to key, file and row."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
