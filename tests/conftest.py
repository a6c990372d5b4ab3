import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import hypothesis
import pytest

from tankq.core.errors import TankqError
from tankq.env.robocode.installation import Installation
from tankq.experiments.cli import BAD_INPUT, main
from tankq.experiments.runs import defaults, trust

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")
# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


class CommandLine:
    """Runs `tankq` in this process."""

    def __init__(self, capsys):
        self.capsys = capsys

    def attempt(self, *arguments):
        self.capsys.readouterr()
        return Outcome(main(list(map(str, arguments))), *self.capsys.readouterr())

    def __call__(self, *arguments):
        outcome = self.attempt(*arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    def train(self, *arguments):
        return self("train", "--no-pictures", *arguments)

    def refuses(self, *arguments):
        """The one line with which the command gives up."""
        outcome = self.attempt(*arguments)
        complaints = [line for line in outcome.err.splitlines() if line.startswith("tankq: ")]
        assert (outcome.code, outcome.out, len(complaints)) == (BAD_INPUT, "", 1), outcome
        assert outcome.err.endswith(complaints[0] + "\n")
        return complaints[0]


@pytest.fixture(autouse=True)
def trust_record(tmp_path_factory, monkeypatch):
    """Each test is a new user, who has trusted no code. Calling this makes them another."""

    def forget():
        folder = tmp_path_factory.mktemp("data")
        monkeypatch.setenv("XDG_DATA_HOME", str(folder))  # for other processes
        monkeypatch.setattr(trust, "record_folder", lambda: folder / "tankq/trusted")

    forget()
    return forget


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """The command line, in an empty folder. Its default design is the quickest to play, not `duel`."""
    monkeypatch.setattr(defaults, "DEFAULT_DESIGN", "")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return CommandLine(capsys)


@pytest.fixture
def python(tmp_path):
    """Runs code in a new interpreter with these further environment variables, and returns what it prints."""

    def run(code, **variables):
        command, environment = [sys.executable, "-c", code], os.environ | variables
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, timeout=600)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout.decode(errors="replace").strip()

    return run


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


@pytest.fixture(scope="session")
def java_folder(installation, tmp_path_factory):
    """A user's folder of compiled robots: those in fixtures/java."""
    folder = tmp_path_factory.mktemp("my robots")
    installation.compile(list(Path(__file__).parent.glob("fixtures/java/mine/*.java")), folder)
    return folder
