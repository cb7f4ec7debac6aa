"""Whether predictions came true: the log of those issued, their misses, and shifts in the results."""
