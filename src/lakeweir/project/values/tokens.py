"""The tokens that stand in for erased values."""

TEXT, BROKEN, NUMBER = "erased-", "erased!", "999"
"""How a token begins. One for a value that broke a rule is `BROKEN`, and so breaks it still."""
TEXT_DIGITS, NUMBER_DIGITS = 16, 15
PATTERN = f"{TEXT}[0-9a-f]{{{TEXT_DIGITS}}}( .*)?|{NUMBER}[0-9]{{{NUMBER_DIGITS}}}"
"""Matches a token. What follows a text token is a reference that something else extracts."""
