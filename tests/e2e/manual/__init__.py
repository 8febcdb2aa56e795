"""The manual: its links lead somewhere, and its commands run."""
