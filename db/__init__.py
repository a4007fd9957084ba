"""Open and look after the store: its server, connections, tables and spaces."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, so that look-ups start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
