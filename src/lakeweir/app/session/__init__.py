"""Sessions: the operations that the CLI and the Python API share. None prints, prompts or exits."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
