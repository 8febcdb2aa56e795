import pytest
from pydantic import ValidationError

from lakeweir.project.rules.business import KeyPart


@pytest.mark.parametrize("pattern", ["(P-", "P{99999999999999999999}"])
def test_a_key_is_extracted_only_by_a_regular_expression(pattern):
    with pytest.raises(ValidationError, match="is not a regular expression"):
        KeyPart(column="reference", extract=pattern)
