import pytest

from lakeweir.guard.estimate.hourly_cost import draws_of
from lakeweir.guard.estimate.usage import Draw
from lakeweir.guard.ports import Compute, Kind, Meter
from lakeweir.project.settings.budget import Rates


@pytest.mark.parametrize(
    ("size", "dbus"), [("2X-Small", 4), ("4X-Large", 528), ("5X-Large", 1042), ("Auto", 1042)]
)
def test_a_warehouse_draws_by_its_size_and_one_of_no_known_size_as_the_largest(size, dbus):
    warehouse, rates = Compute(Kind.WAREHOUSE, "1", "w", size=size), Rates()
    assert draws_of(warehouse, rates) == [Draw(Meter.SQL, str(warehouse), dbus * rates.sql_dbu)]


@pytest.mark.parametrize(("clusters", "dbus"), [(0, 12), (1, 12), (3, 36)])
def test_a_warehouse_draws_for_each_of_its_clusters_and_at_least_for_one(clusters, dbus):
    warehouse, rates = Compute(Kind.WAREHOUSE, "1", "w", size="Small", units=clusters), Rates()
    assert [draw.per_hour for draw in draws_of(warehouse, rates)] == [dbus * rates.sql_dbu]
