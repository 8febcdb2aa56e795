"""`weir upgrade`: bring the files that a release gave a project up to the installed release."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
