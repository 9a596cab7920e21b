"""A Monte Carlo toolkit for the climbing card game ONDA.

`__init__.pyi` lists the whole public API. Each name is imported on first use, which keeps start-up quick.
"""

import lazy_loader

from .version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
