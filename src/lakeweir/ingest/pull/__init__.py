"""`weir pull`: fetch data from the declared sources into landing."""
