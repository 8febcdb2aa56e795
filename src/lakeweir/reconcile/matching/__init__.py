"""The business rung: matching one system against another."""
