"""What a report says. It is built once, and then laid out as a PDF or as a workbook."""
