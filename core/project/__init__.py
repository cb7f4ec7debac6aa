"""The open project: its state, undo and saving."""
