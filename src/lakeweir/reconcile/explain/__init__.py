"""Splits a check's difference by cause, down to key, file and row, for `weir explain`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
