"""Charts and tables as plain data, which the window, the PDF and the workbooks all draw."""
