import os

import pytest

from tankq.core.errors import TankqError
from tankq.experiments.robocode.installation import Installation


@pytest.fixture(scope="session")
def installation():
    """The JDK and Robocode. Tests that need them skip without them, unless TANKQ_REQUIRE_ROBOCODE=1."""
    try:
        found = Installation.find()
        found.engine_options()
    except TankqError as error:
        if os.environ.get("TANKQ_REQUIRE_ROBOCODE") == "1":
            raise
        pytest.skip(str(error))
    return found
