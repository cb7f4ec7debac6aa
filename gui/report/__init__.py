"""The PDF, through Qt."""
