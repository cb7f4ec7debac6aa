"""What the papers' models are made of: the search loop, the read-out, networks, fuzzy rules and trees."""
