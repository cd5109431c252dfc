"""Selective ensembles on real Weka: train many classifiers, keep the few that vote best."""

import lazy_loader

from wekaens.base.version import VERSION
from wekaens.bridge import forks as _forks  # noqa: F401, it watches from now on

# The names in __init__.pyi are imported when first used, so that the command line starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = VERSION
