"""Generates Power BI projects as text files: a semantic model in TMDL, and a report in PBIR."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
