"""The `weir pull` command, which fetches data from the declared sources into landing."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
