"""All that `tankq bench` measures. docs/speed.md gives the method of each row."""

from functools import partial

from tankq.experiments.bench import (
    fann_peer,
    jax_peer,
    learning,
    networks,
    processes,
    robocode_peer,
    sb3_peer,
    stepping,
)
from tankq.experiments.bench.comparison import Row, Side

CARTPOLE = Side("CartPole-v1", partial(stepping.env_steps, stepping.CARTPOLE))

SPEEDS = (
    Row(
        "engine",
        "engine ticks, two sample robots",
        "ticks/s",
        stepping.engine_ticks,
        (Side("Robocode", robocode_peer.engine_ticks),),
        at_least=100,
    ),
    Row(
        "q-update",
        "online Q update, 24-128-15, momentum, float32",
        "updates/s",
        networks.q_updates,
        (Side("JAX", jax_peer.q_updates),),
        at_least=3,
    ),
    *(
        Row(
            name,
            f"Network.fit, per pattern, {shape}",
            "patterns/s",
            partial(networks.fitted_patterns, task),
            (Side("FANN", partial(fann_peer.fitted_patterns, task)),),
            at_least=target,
        )
        for name, shape, task, target in (
            ("fit-large", "24-128-15", networks.large_task(), 2),
            ("fit-small", "2-4-1", networks.xor_task(), 1),
        )
    ),
    Row(
        "train",
        "training against circler, 64 hidden units",
        "steps/s",
        learning.battle_steps,
        (Side("SB3 DQN", sb3_peer.online_steps),),
        at_least=500,
    ),
    Row("train-mix", "training with the default settings and opponents", "steps/s", learning.default_steps),
    Row(
        "hidden",
        "training against circler, 16 hidden units beside 1,024",
        "steps/s",
        partial(learning.battle_steps, hidden=16),
        (Side("1,024 units", partial(learning.battle_steps, hidden=1024), is_peer=False),),
        at_most=1024 / 16,
    ),
    Row(
        "time-to-win",
        "training until 90% of greedy rounds against circler are won",
        "s",
        partial(learning.seconds_to_win, learning.SPRINT),
        (
            Side("SB3 DQN", partial(sb3_peer.seconds_to_win, sb3_peer.TUNED_DQN)),
            Side("SB3 PPO", partial(sb3_peer.seconds_to_win, sb3_peer.TUNED_PPO)),
        ),
        at_least=20,
        samples_per_repeat=8,
    ),
    Row(
        "time-to-win-default",
        "the same at the default settings",
        "s",
        partial(learning.seconds_to_win, {}),
        samples_per_repeat=8,
    ),
    Row(
        "env-step",
        "env.step through gymnasium.make",
        "steps/s",
        partial(stepping.env_steps, stepping.BATTLE),
        (CARTPOLE,),
        at_least=2,
    ),
    Row(
        "vector",
        "the native vector env, 64 battles",
        "steps/s",
        partial(stepping.vector_steps, "vector_entry_point"),
        (Side("SyncVectorEnv", partial(stepping.vector_steps, "sync")),),
        at_least=3,
    ),
    Row(
        "cartpole",
        "Agent.learn on CartPole-v1",
        "steps/s",
        learning.cartpole_steps,
        (CARTPOLE,),
        at_least=0.5,
    ),
    Row(
        "frames",
        "off-screen frames of 800 × 600",
        "frames/s",
        partial(stepping.env_steps, stepping.BATTLE, render_mode="rgb_array"),
        (Side("real time", stepping.real_time, is_peer=False),),
        at_least=5,
    ),
)

COMMANDS = (
    Row("help", "tankq train --help", "s", partial(processes.warm_seconds, ("train", "--help")), at_most=0.3),
    Row(
        "warm-start",
        "tankq train for 1,000 steps, already compiled",
        "s",
        partial(processes.warm_seconds, processes.SHORT_RUN),
        at_most=1.5,
        max_repeats=3,
    ),
    Row(
        "first-run",
        "tankq train for 1,000 steps, with an empty cache",
        "s",
        processes.first_run_seconds,
        at_most=30,
        max_repeats=1,
    ),
    Row("plot", "tankq plot of 50 long runs", "s", processes.plot_seconds, at_most=5, max_repeats=3),
    Row(
        "eval",
        "tankq eval champion against circler, with baselines",
        "s",
        partial(processes.warm_seconds, ("eval", "champion", "--opponent", "circler")),
        at_most=3,
        max_repeats=3,
    ),
    Row(
        "memory",
        "peak memory of tankq train over a million steps",
        "MB",
        processes.peak_megabytes,
        at_most=400,
        max_repeats=1,
    ),
)
ROWS = {row.name: row for row in (*SPEEDS, *COMMANDS)}
