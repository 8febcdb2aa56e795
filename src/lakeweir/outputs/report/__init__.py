"""`weir report`: one HTML file that shows the figures, and says whether they can be trusted."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
