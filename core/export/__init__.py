"""Report content, workbooks and model files."""
