"""Previews of a run or of proposed rules, made in a temporary project."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
