"""The per-user Windows installer."""
