"""`weir sample --masked`: a copy of a lake's rows without personal data, for development."""
