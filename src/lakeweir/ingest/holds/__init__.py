"""Checks that hold a delivery whose values may be misread: by its content, or by its history."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
