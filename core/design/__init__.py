"""Which mixes to cast: designs that meet a limit, and the next tests."""
