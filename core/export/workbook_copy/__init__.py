"""A copy of the user's own workbook, with predictions in new columns beside their rows."""
