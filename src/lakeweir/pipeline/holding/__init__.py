"""Which accepted deliveries contradict their neighbours. Worked out before Silver is built."""

from lakeweir.pipeline.holding.conflicts import overruled_by
from lakeweir.pipeline.holding.screening import Screening

__all__ = ["Screening", "overruled_by"]
