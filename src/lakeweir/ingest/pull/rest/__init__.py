"""Reading a window of a REST API into JSON Lines."""

from lakeweir.ingest.pull.rest.read import read_rest

__all__ = ["read_rest"]
