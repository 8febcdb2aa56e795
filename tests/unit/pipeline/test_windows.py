import pytest

from lakeweir.transform.dbt.windows import has_window, windows_across


@pytest.mark.parametrize(
    "code",
    [
        "sum(x) over ()",
        "sum(x) OVER(order by day)",
        "sum(x) over (partition by shop order by shop, day)",
        "sum(x) over (partition by date_trunc(month, day, utc))",
        "sum(x) over (partition by day_of_week)",
        "sum(x) over (partition by day >= opened_on)",
        "lag(x) ignore nulls over (order by day)",
        "{{ total(x) }} over (partition by {{ columns }})",
        "sum(x) over {{ window }}",
        "sum(x) over w from t window v as (partition by day), w as (order by day)",
        "sum(x) over w from t window w as (partition by day) union ... window w as ()",
        "sum(x) over w from t window w as (w)",
    ],
)
def test_a_window_that_may_cross_days_is_found(code):
    assert has_window(code)
    assert len(list(windows_across(code, "day"))) == 1


@pytest.mark.parametrize(
    "code",
    [
        "select sum(x) as over_short, carried_over from t",
        "sum(x) over (partition by day)",
        'sum(x) over (\n PARTITION BY coalesce(a, b), sales."Day"\n ORDER BY at)',
        "sum(x) over (partition by day rows unbounded preceding)",
        "sum(x) over w from t window w as (partition by shop, day order by at)",
        "sum(x) over (w order by at) from t window v as (partition by day), w as (v)",
    ],
)
def test_a_window_within_a_day_is_left_alone(code):
    assert list(windows_across(code, "day")) == []
