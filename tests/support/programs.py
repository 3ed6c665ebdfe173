"""The real programs that some tests need."""

import os

import pytest


def real_program(name):
    """The program that DOCSFAB_TEST_<NAME> names. The test is skipped without it."""
    variable = f"DOCSFAB_TEST_{name.upper()}"
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set")
