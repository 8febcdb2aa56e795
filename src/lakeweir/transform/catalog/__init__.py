"""What tables and columns mean: inherited down the layers, checked, and published."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
