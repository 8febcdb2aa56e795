"""The checks of `weir doctor`."""
