"""Draws core's chart descriptions in pyqtgraph, for the screen and for reports."""
