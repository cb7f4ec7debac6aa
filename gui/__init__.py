"""The window. It lays out and draws; every number comes from core."""
