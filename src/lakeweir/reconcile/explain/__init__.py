"""`weir explain`: a check's difference split by cause, down to key, file and row."""
