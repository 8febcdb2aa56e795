"""Intake in the cloud: verifying deliveries as events announce them, and scheduled pulls."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
