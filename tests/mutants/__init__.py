"""Tests of the tests: small mutants in the logic, each of which some test must notice."""
