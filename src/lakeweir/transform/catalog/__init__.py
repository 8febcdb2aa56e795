"""What tables and columns mean: inherited down the layers, checked, and published."""
