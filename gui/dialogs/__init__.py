"""The windows that menus and buttons open."""
