"""What the infrastructure must be. A rule is a function that asserts, with ways to break it."""

from pkgutil import iter_modules

import pytest

pytest.register_assert_rewrite(*(module.name for module in iter_modules(__path__, f"{__name__}.")))
