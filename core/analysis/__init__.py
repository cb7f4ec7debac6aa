"""How good a model is, how models compare, and which inputs matter."""
