"""Reading the sheets of a workbook."""
