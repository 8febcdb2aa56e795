"""The workbook of open breaks, which a person fills in with a spreadsheet and imports again."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
