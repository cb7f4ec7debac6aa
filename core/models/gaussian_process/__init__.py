"""The Gaussian process: its kernel, the search for it, and the trained process."""
