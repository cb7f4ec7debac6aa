"""The parts of the tabs. Each file's name begins with its tab's."""
