"""Checks that hold a delivery that may be misread, judging by its content or other deliveries."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
