"""Acting on the guard's decisions: the kill switch, the teardown and the second line's records."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
