"""Suggests matches between open breaks, from their amounts, dates, references and names."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
