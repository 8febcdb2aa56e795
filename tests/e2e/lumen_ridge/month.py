"""The small dirty month that the tests of the demo share."""

SIZE = ("--rows", "60000", "--days", "9", "--seed", "11")
