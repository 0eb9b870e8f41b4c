"""The version, in a module of its own so that the views need not import the package above them."""

__version__ = "0.3.0"
