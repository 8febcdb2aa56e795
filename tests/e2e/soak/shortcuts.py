"""What makes a seed cheaper. None of it changes a call to a service, or what the product reads."""

import io
from concurrent.futures import Executor, Future
from functools import lru_cache

from lakeweir.core.records import parse_record
from lakeweir.ingest.formats import read_chunks

_CHUNKS = {}


class _InTurn(Executor):
    """Does the work at once. Threads of the product's own would not wait for the scheduler."""

    def __init__(self, workers):
        pass

    def submit(self, work, *arguments):
        done = Future()
        try:
            done.set_result(work(*arguments))
        except BaseException as error:
            done.set_exception(error)
        return done


def _parse_each_file_once(stream, name, entity):
    """Senders send the same few files in every seed. One that is unreadable is read each time."""
    key = (content := stream.read()), name, id(entity)
    if key not in _CHUNKS:
        _CHUNKS[key] = (
            entity,
            list(read_chunks(io.BufferedReader(io.BytesIO(content)), name, entity)),
        )
    return iter(_CHUNKS[key][1])


SHORTCUTS = {
    "ingest.sweep.ThreadPoolExecutor": _InTurn,
    "pipeline.steps.build.ThreadPoolExecutor": _InTurn,
    "ingest.verify.scan.read_chunks": _parse_each_file_once,
    "core.records.parse_record": lru_cache(256)(parse_record),
}
