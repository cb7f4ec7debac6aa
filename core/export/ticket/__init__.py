"""A batch ticket as a page to print and as a workbook."""
