"""What the formats share: chunks of text, size limits, tables, workbooks and total lines."""

from lakeweir.ingest.readers.chunk import Chunk
from lakeweir.ingest.readers.limits import UnreadableError

__all__ = ["Chunk", "UnreadableError"]
