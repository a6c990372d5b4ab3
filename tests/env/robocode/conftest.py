import pytest

from tankq.env.robocode.driver import Driver


@pytest.fixture(scope="session")
def driver(installation):
    """One Java for all the tests here."""
    shared = Driver(installation)
    yield shared
    shared.close()
