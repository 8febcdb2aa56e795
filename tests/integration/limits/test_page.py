import re
from pathlib import Path

from lakeweir.core import limits

PAGE = (Path(__file__).parents[3] / "docs/reference/limits.md").read_text()


def test_the_page_states_every_limit_and_no_other():
    stated = re.findall(r"^\| ([\d,]+) \| (.*?) \|", PAGE, re.MULTILINE)
    known = [each for each in vars(limits).values() if isinstance(each, limits.Limit)]
    assert sorted((most, what.replace("`", "")) for most, what in stated) == sorted(
        (f"{limit.most:,}", limit.what) for limit in known
    )
    assert f"the first {limits.ANY_RATIO_UP_TO:,} bytes" in PAGE
    assert f"counts as {limits.BYTES_FOR_A_TAG} bytes more" in PAGE
