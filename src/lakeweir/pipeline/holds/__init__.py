"""Hold accepted deliveries that contradict an entity's other deliveries, before Silver is built."""

from lakeweir.pipeline.holds.doubts import overruled_by
from lakeweir.pipeline.holds.screening import Screening

__all__ = ["Screening", "overruled_by"]
