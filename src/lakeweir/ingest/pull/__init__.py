"""Fetching from declared sources into landing."""
