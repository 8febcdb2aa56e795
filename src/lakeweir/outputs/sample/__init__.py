"""`weir sample --masked`: a copy of a lake's rows without personal data, for development."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
