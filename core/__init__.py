"""Everything that Chlorcast computes. Nothing here imports Qt."""

__version__ = "1.1.0"
