"""Compiles an entity's rules to plain SQL, and builds its tables with it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
