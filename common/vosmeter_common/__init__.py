"""What both the client and the server use."""

__version__ = "0.2.0"
