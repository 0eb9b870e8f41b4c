"""From audio to numbers: the scan that decodes each clip once, its cache, and the feature sets."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
