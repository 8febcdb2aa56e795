"""Verify a delivery against its manifest, and write its archive copy and its Bronze files."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
