"""All that `tankq bench` measures. docs/speed.md gives the method of each row."""

from functools import partial

from tankq.experiments.bench import (
    commands,
    fann_peer,
    jax_peer,
    networks,
    races,
    robocode_peer,
    sb3_peer,
    sb3_recipes,
    stepping,
)
from tankq.experiments.bench.comparison import Row, Side
from tankq.experiments.bench.learning import default_steps, training_steps
from tankq.experiments.bench.processes import Command
from tankq.experiments.bench.stepping import BATTLE, CARTPOLE, env_steps

BARE_CARTPOLE = Side(CARTPOLE, partial(env_steps, CARTPOLE))


def _fit(name: str, shape: str, task: networks.Patterns) -> Row:
    what, peer = f"Network.fit, {shape}", Side("FANN", partial(fann_peer.fitted_patterns, task))
    return Row(name, what, "patterns/s", partial(networks.fitted_patterns, task), (peer,))


def _train(name: str, design: str) -> Row:
    what, peer = f"training the design {design}", Side("SB3 DQN", partial(sb3_peer.online_steps, design))
    return Row(name, what, "steps/s", partial(training_steps, BATTLE, design=design), (peer,))


def _env_step(name: str, design: str) -> Row:
    what = f"env.step with the design {design}"
    return Row(name, what, "steps/s", partial(env_steps, BATTLE, design=design), (BARE_CARTPOLE,))


def _race(name: str, what: str, goal: races.Goal, recipes: tuple[sb3_recipes.Recipe, ...]) -> Row:
    peers = tuple(
        Side(f"SB3 {recipe.algorithm}", partial(sb3_peer.seconds_to_reach, goal, recipe))
        for recipe in recipes
    )
    return Row(name, f"CPU time to {what}", "s", partial(races.seconds_to_reach, goal), peers, is_race=True)


def _first(name: str, what: str, command: Command) -> Row:
    return Row(name, f"{what}, with nothing compiled", "s", command.first_seconds, max_repeats=1)


def _later(name: str, what: str, command: Command, repeats: int = 3, cores: int = 1) -> Row:
    return Row(name, what, "s", command.later_seconds, max_repeats=repeats, cores=cores)


SPEEDS = (
    Row(
        "engine",
        "engine ticks, two sample robots",
        "ticks/s",
        stepping.engine_ticks,
        (Side("Robocode", robocode_peer.engine_ticks),),
    ),
    Row(
        "q-update",
        "online Q update, 24-128-15",
        "updates/s",
        networks.q_updates,
        (Side("JAX", jax_peer.q_updates),),
    ),
    _fit("fit-large", "24-128-15", networks.large_task()),
    _fit("fit-small", "2-4-1", networks.xor_task()),
    _train("train-simple", "simple"),
    _train("train", "tactical"),
    Row("train-mix", "training as in a bare tankq train", "steps/s", default_steps),
    Row(
        "python-robot",
        "training against a robot written in Python",
        "steps/s",
        partial(training_steps, BATTLE, opponent=stepping.python_robot),
    ),
    Row(
        "hidden",
        "training with 16 hidden units, beside 1,024",
        "steps/s",
        partial(training_steps, BATTLE, settings={"hidden": 16}),
        (Side("1,024 units", partial(training_steps, BATTLE, settings={"hidden": 1024}), is_peer=False),),
    ),
    Row(
        "cartpole", "training on CartPole-v1", "steps/s", partial(training_steps, CARTPOLE), (BARE_CARTPOLE,)
    ),
    Row(
        "cartpole-online",
        "training on CartPole-v1 with no replay",
        "steps/s",
        partial(training_steps, CARTPOLE, settings={"replay": 0}),
        (BARE_CARTPOLE,),
    ),
    _env_step("env-step-simple", "simple"),
    _env_step("env-step", "tactical"),
    Row(
        "vector",
        "the native vector env, 64 battles on two threads",
        "steps/s",
        partial(stepping.vector_steps, "vector_entry_point", threads=2),
        (Side("SyncVectorEnv", partial(stepping.vector_steps, "sync")),),
        cores=2,
    ),
    Row(
        "no-frames",
        "env.step in the mode rgb_array, with no frame asked for",
        "steps/s",
        partial(env_steps, BATTLE, render_mode="rgb_array"),
        (Side("no mode", partial(env_steps, BATTLE), is_peer=False),),
    ),
    Row(
        "frames",
        "off-screen frames of 800 × 600",
        "frames/s",
        partial(env_steps, BATTLE, draw=True, render_mode="rgb_array"),
        (Side("real time", stepping.real_time, is_peer=False),),
    ),
)

RACES = (
    _race("race-surfer", "65% of the score against surfer", races.SURFER, sb3_recipes.TACTICAL),
    _race("race-duel", "80% against surfer, as duel", races.SURFER_DUEL, sb3_recipes.DUEL),
    _race("race-cartpole", "solve CartPole-v1", races.SOLVED_CARTPOLE, sb3_recipes.CARTPOLE),
    _race("race-acrobot", "solve Acrobot-v1", races.SOLVED_ACROBOT, sb3_recipes.ACROBOT),
    _race("race-lander", "solve LunarLander-v3", races.SOLVED_LANDER, sb3_recipes.LANDER),
)

COMMANDS = (
    _later("help", "tankq train --help", commands.HELP),
    _first("first-run", "tankq train for 1,000 steps", commands.SHORT_RUN),
    _later("warm-start", "tankq train for 1,000 steps", commands.SHORT_RUN),
    _first("bare-first", "a bare tankq train", commands.BARE_RUN),
    _later("bare-later", "a bare tankq train", commands.BARE_RUN, repeats=1),
    _first("design-first", "1,000 steps of a design in a file", commands.DESIGN_RUN),
    _later("design-later", "1,000 steps of a design in a file", commands.DESIGN_RUN),
    _later("jar", "20,000 steps against a jar, in Robocode", commands.JAR_RUN, repeats=1, cores=2),
    _later("eval", "tankq eval of the champion, with baselines", commands.EVAL, repeats=1),
    _later("league-3", "tankq league of 3 agents", commands.league(3), cores=2),
    _later("league-60", "tankq league of 60 agents", commands.league(60), repeats=1, cores=2),
    _later("plot", "tankq plot of 50 runs", commands.PLOT),
    _later("plot-long", "tankq plot of a run of 100M steps", commands.LONG_PLOT),
    Row(
        "memory",
        "peak memory over a million steps",
        "MB",
        commands.MILLION_STEPS.peak_megabytes,
        max_repeats=1,
    ),
)

GROUPS = {"speeds": SPEEDS, "races": RACES, "commands": COMMANDS}
ROWS = {row.name: row for rows in GROUPS.values() for row in rows}
