"""Copying a lake and its project, and bringing them back: `weir backup` and `weir restore`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
