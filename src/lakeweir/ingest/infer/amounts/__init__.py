"""Inferring each row's signed amount."""
