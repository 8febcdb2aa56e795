"""What the formats are read with: headers, sections, totals, limits, and chunks of text."""

from lakeweir.ingest.readers.chunk import Chunk, UnreadableError

__all__ = ["Chunk", "UnreadableError"]
