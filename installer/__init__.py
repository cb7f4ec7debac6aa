"""Launch scripts, and the builders of the Windows and Linux packages."""
