"""Which accepted deliveries contradict their neighbours. Worked out before Silver is built."""

from lakeweir.pipeline.holds.conflicts import overruled_by
from lakeweir.pipeline.holds.screening import Screening

__all__ = ["Screening", "overruled_by"]
