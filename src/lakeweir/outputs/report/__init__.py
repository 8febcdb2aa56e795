"""The HTML report of `weir report`, which shows the figures and whether they can be trusted."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
