"""The Service life tab."""
