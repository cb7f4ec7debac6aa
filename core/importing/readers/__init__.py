"""A reader for each kind of file. Their `InputError` messages go after the file's name."""
