"""The regressors, their derived inputs, and splits that keep each mix whole."""
