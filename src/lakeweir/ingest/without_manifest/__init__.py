"""Make deliveries of files that come without a manifest, where the rules say `without_manifest`.

Each is moved into a folder of our own, with a manifest, and is a delivery like any other from then
on. That frees its name for tomorrow's file, even while it is held.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
