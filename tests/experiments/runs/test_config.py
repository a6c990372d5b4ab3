import dataclasses

import pytest

from tankq.agent.defaults import PRESETS, default_settings
from tankq.core.errors import TankqError
from tankq.experiments.runs import defaults
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.defaults import configure, file_settings

CLEAN = 'hidden = 8\nlearning_rate = 0.05\nrule = "momentum"\nopponent = ["walls"]\n'
NUMBERS = [field.name for field in dataclasses.fields(Config) if field.type in (int, float, float | None)]


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = tmp_path / "my.toml"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return configure(file_settings(file, {}))

    return read


@pytest.mark.parametrize("preset", PRESETS)
def test_a_written_config_reads_back_the_same(preset, read):
    config = configure({"opponent": ('C:\\runs\\"é"', "self"), "preset": preset})
    assert read(config.to_toml()) == config


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n\n# mine\n" + CLEAN.replace("\n", "  \n\n").rstrip(),
        'Hidden = 8.0\nLEARNING-RATE = 5e-2\nRule = "Momentum"\nOpponent = "walls"',
    ],
)
def test_untidy_files_read_as_the_clean_one(content, read):
    assert read(content) == configure(
        {"hidden": 8, "learning_rate": 0.05, "rule": "momentum", "opponent": "walls"}
    )


def test_a_file_can_build_on_a_preset(read):
    assert read('hidden = 5\nPreset = "Classic"') == Config(
        **default_settings({"preset": "classic"}) | {"hidden": 5}
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("learning_rat = 0.1", "did you mean 'learning_rate'"),
        ('rule = "momentun"', "did you mean 'momentum'"),
        ("gamma = 0.9\nGamma = 0.8", "given twice"),
        ("gamma = 0,9", "not valid TOML.*line 1"),
        ("hidden = 8\ngamma =\u00a00.9", r"line 2.*gamma =\\xa00.9"),
        ('preset = "clasic"', "did you mean 'classic'"),
        ('hidden = "8"', "whole number"),
        ("hidden = 8.5", "whole number"),
        ("layer_norm = 1", "true or false"),
        ("opponent = [1]", "list of names"),
        ("[agent]\ngamma = 0.9", "Unknown setting 'agent'"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        pytest.param("#" * 2_000_000, "too large", id="huge"),
    ],
)
def test_a_bad_file_is_refused_by_name(content, message, read):
    with pytest.raises(TankqError, match=rf"my\.toml.*{message}"):
        read(content)


@pytest.mark.parametrize("name", NUMBERS)
def test_absurd_numbers_are_refused(name, read):
    for value in ("nan", "inf", "-1e9", "1e15", "true"):
        with pytest.raises(TankqError, match=f"{name} is"):
            read(f"{name} = {value}")


@pytest.mark.parametrize(
    ("given", "design"),
    [
        ({}, "new"),
        ({"opponent": "walls", "preset": "default"}, "new"),
        ({"design": "simple"}, "simple"),
        ({"actions": "tactical"}, ""),
        ({"features": ["distance"]}, ""),
        ({"reward_lead": 1}, "new"),
        ({"preset": "classic"}, ""),
        ({"preset": "table"}, ""),
        ({"env": "CartPole-v1"}, ""),
    ],
)
def test_the_default_design_gives_way_to_settings_made_for_another(given, design, monkeypatch):
    monkeypatch.setattr(defaults, "DEFAULT_DESIGN", "new")
    monkeypatch.setitem(defaults.DESIGN_DEFAULTS, "new", {"battles": 3})
    config = configure(given)
    assert (config.design, config.battles == 3) == (design, design == "new")


def test_env_kwargs_may_be_a_table(read):
    config = read('env = "FrozenLake-v1"\n[env_kwargs]\nis_slippery = false\ndesc = ["SF", "HG"]')
    assert config.env_arguments == {"is_slippery": False, "desc": ["SF", "HG"]}
    assert read(config.to_toml()) == config
