import pytest

from lakeweir.project.rules.factors import may_convert


@pytest.mark.parametrize(
    "sql",
    [
        "paid_in - paid_out",
        "amount * -1",
        "(-1.0) * `amount`",
        "amount / 100",
        "0.01 * amount * sign(quantity)",
        "amount * case when side = 'D/R' then -1 else 1 end",
    ],
)
def test_a_sign_or_a_power_of_ten_converts_nothing(sql):
    assert not may_convert(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "amount * 0.85",
        "-1 * amount / rate",
        "amount * (1 / rate)",
        "amount * case currency when 'GBP' then 1 else 0.85 end",
        "amount * (",
    ],
)
def test_any_other_factor_may_be_a_rate(sql):
    assert may_convert(sql)
