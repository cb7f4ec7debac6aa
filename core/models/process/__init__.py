"""What the Gaussian process is made of: its kernel, the search for it, and the trained process."""
