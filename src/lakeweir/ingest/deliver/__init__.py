"""`weir deliver`: putting local files into landing with a manifest."""
