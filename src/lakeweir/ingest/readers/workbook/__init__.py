"""What the workbook formats share: choosing sheets, and turning their cells into text."""
