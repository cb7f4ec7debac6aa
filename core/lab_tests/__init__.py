"""The test calculators: from raw readings to a result that can join the data."""
