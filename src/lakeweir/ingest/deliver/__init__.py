"""`weir deliver`: put local files into landing with a manifest."""
