"""Reports, workbooks, Excel calculators and models for people outside."""
