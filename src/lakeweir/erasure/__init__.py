"""Erasing personal data: for one person, for one delivery, or once its time is up."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
