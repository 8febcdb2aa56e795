"""Previews of a run or of proposed rules, made in a temporary project."""
