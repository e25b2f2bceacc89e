"""Read facial expressions while the head moves."""

import lazy_loader

from .version import __version__

# The names are listed in __init__.pyi. Each loads on first use, so `poseinv --help` does not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
