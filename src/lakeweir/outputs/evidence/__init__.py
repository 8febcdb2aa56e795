"""The evidence pack of `weir export --as-reported`: one close, in a folder for an auditor."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
