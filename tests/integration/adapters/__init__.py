"""Failed assertions in the shared contract explain themselves, as those in tests do."""

import pytest

pytest.register_assert_rewrite("tests.integration.adapters.store_contract")
