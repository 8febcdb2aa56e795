"""Writes a copy of a lake's rows with personal data masked, for `weir sample --masked`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
