"""What `train` says of the agent that it has made."""

from collections.abc import Iterator

from tankq.experiments.cli.scoreboard import format_number
from tankq.experiments.runs.metrics import Row

ADVICE = "train for longer, or see the learning curves for what went wrong."
TRUSTED_ROUNDS = 100  # with fewer, a score share can easily be four points out


def verdict(last: Row, baselines: Row) -> Iterator[str]:
    """The lines to print, given the run's last row of metrics."""
    figure = "score_share" if "eval_score_share" in last else "return"
    own, random = last.get(f"eval_{figure}"), baselines.get(f"random_{figure}")
    if own is None or random is None:
        return
    rounds = last.get("eval_rounds", 0)  # which older runs do not have
    count = f"{rounds:,.0f} " if rounds else ""
    if figure == "return":
        cut = " before its episodes were cut short" if baselines.get("random_unfinished") else ""
        episodes = "episode" if rounds == 1 else "episodes"
        yield f"Return {format_number(own)} (random {format_number(random)}{cut}) in {count}greedy {episodes}"
    else:
        fixed = baselines.get("best_fixed_score_share")
        others = f"random {random:.0%}" + ("" if fixed is None else f", best fixed action {fixed:.0%}")
        yield f"Score share {own:.0%} ({others}), winning {last['eval_win_rate']:.0%} of {count}greedy rounds"
    if own <= random:
        yield f"That is no better than random actions: {ADVICE}"
    elif last.get("eval_unfinished"):
        yield f"Some greedy episodes never ended, so that may be no better than random actions: {ADVICE}"
    elif rounds < TRUSTED_ROUNDS:
        yield "So few give only a rough figure: `tankq eval` plays more."
