"""One run of a sweep, from its checked settings to its final evaluation. It is the same on any worker."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from tankq.agent.agent import Diverged
from tankq.agent.policy import Policy
from tankq.core.errors import TankqError
from tankq.experiments.course.fitting import Configure, drafted, fit_network, network_config, save_fit
from tankq.experiments.course.settings import FitSettings
from tankq.experiments.course.tables import load_table
from tankq.experiments.players import design_file
from tankq.experiments.runs.config import Config
from tankq.experiments.runs.defaults import configure
from tankq.experiments.runs.folder import Run
from tankq.experiments.runs.names import is_self
from tankq.experiments.runs.saved import agent_file, trusted_settings
from tankq.experiments.sweeps.evaluation import Evaluation
from tankq.experiments.sweeps.plan import Options, Values, plain_keys
from tankq.experiments.training.loop import Training
from tankq.experiments.workers.inputs import Input, file_input, module_input, player_input
from tankq.experiments.workers.tasks import Failure, Stopped, Workplace

TABLE, FITTED = "table", "fitted"  # the folders, inside a run's own, of the stages before it
FIT_NAMES = {setting.name for setting in dataclasses.fields(FitSettings)}


@dataclass(frozen=True)
class Job:
    """A run to train and evaluate.

    With a `table`, a network is first fitted to it. The table is a run's name, or a config to train. Training
    then starts from the fitted network, or if the job is not `online`, that network is the result.
    """

    config: Config
    evaluation: Evaluation
    table: Config | str | None = None
    fit: FitSettings | None = None
    online: bool = True

    @classmethod
    def of(cls, values: Values, options: Options, configure: Configure = configure) -> Job:
        own, online = dict(values), options.task != "fit"
        table = own.pop("table", None if online else {})
        fit = plain_keys(own.pop("fit", {}), "fit")
        if not online:
            fit |= {name: own.pop(name) for name in FIT_NAMES & own.keys()}
        if table is None:
            if "fit" in values:
                raise TankqError("fit needs a table to fit: add the line table = {}.")
            config = configure(own)
            return cls(config, _evaluation(config, options))
        if "init" in own:
            raise TankqError("A run starts from either init or a fitted table: remove one.")
        if isinstance(table, str):
            load_table(table)  # to check that it is one
            source = Config().changed(trusted_settings(table, own))
        else:
            chosen = own | {"preset": "table"} | plain_keys(table, "table") | {"q_function": "table"}
            table = source = configure(chosen)
        config = network_config(source, own, configure).changed({"init": FITTED if online else ""})
        return cls(config, _evaluation(config, options), table, FitSettings().changed(fit), online)

    def with_seed(self, offset: int) -> Job:
        """In a sweep of fits the table keeps its seed, so that every network is fitted to the same one."""
        seed = {"seed": self.config.seed + offset}
        table = self.table.changed(seed) if isinstance(self.table, Config) and self.online else self.table
        return dataclasses.replace(self, config=self.config.changed(seed), table=table)

    @property
    def stages(self) -> list[Config]:
        """The configs that it trains, in order. The fitted network is left out, as it does not exist yet."""
        first = [self.table] if isinstance(self.table, Config) else []
        return [*first, self.config.changed({"init": ""}) if self.table else self.config]

    def training_inputs(self) -> dict[str, Input]:
        """The user's files that its weights depend on, under the names that the settings give them."""
        found: dict[str, Input | None] = {}
        for config in self.stages:
            if config.is_battle:
                found |= _player_inputs(config.opponent, config)
            elif module := config.env.rpartition(":")[0]:
                found[config.env] = module_input(module)
            if design := design_file(config.design):
                found[config.design] = file_input(design)
            for name in (config.init, self.table):
                if name and isinstance(name, str):
                    found[name] = file_input(agent_file(name))
        return {name: files for name, files in found.items() if files}

    def evaluation_inputs(self) -> dict[str, Input]:
        return {
            name: files
            for name, files in _player_inputs(self.evaluation.opponents, self.config).items()
            if files
        }

    def run(self, place: Workplace) -> Values | Failure | None:
        """Carry the run on to its end, or return None if stopped. To diverge is a result, not a failure."""
        try:
            with Run(place.folder).locked():
                return self._run(place)
        except Stopped:
            return None
        except Diverged as error:
            return {"failure": str(error)}
        except (TankqError, OSError) as error:
            return Failure(str(error))
        except Exception as error:  # from the user's own env, say; the other runs go on
            return Failure(f"It raised {error!r}: run `tankq train --resume` on its folder to see where.")

    def baselines(self, place: Workplace) -> Values | Failure | None:
        """Those of its evaluation, or None if stopped."""
        try:
            with Training(self.stages[-1], copies=place.copies) as training:
                return self.evaluation.baselines(training, place)
        except Stopped:
            return None
        except (TankqError, OSError) as error:
            return Failure(str(error))

    def _run(self, place: Workplace) -> Values:
        run = Run(place.folder)
        fitted = Run(run.folder / FITTED) if self.online else run
        if self.fit and not fitted.config_file.exists():
            self._fit(self.fit, fitted, place)
        copies = place.copies | ({FITTED: fitted.folder} if self.table else {})
        with Training(self.config, run, copies) as training:
            if not self.online:
                return {"rms_error": run.fit_errors()[-1]} | self.evaluation.score(training, place)
            _train(training, run, place)
            return self.evaluation.score(training, place)

    def _fit(self, settings: FitSettings, fitted: Run, place: Workplace) -> None:
        def on_epoch(_: float) -> None:
            if not place.keep_going():
                raise Stopped

        if isinstance(self.table, Config):
            with Training(self.table, run := Run(place.folder / TABLE), place.copies) as training:
                table: Policy = _train(training, run, place)
            table.name = TABLE
        else:
            table = load_table(str(self.table), place.copies[str(self.table)])
        with Training(self.stages[-1], copies=place.copies) as training:
            errors = fit_network(training.agent, table, settings, on_epoch)
            with drafted(fitted) as draft:
                save_fit(draft, training, table, settings, errors)


def _player_inputs(names: tuple[str, ...], config: Config) -> dict[str, Input | None]:
    return {name: player_input(name, Path(config.robots) if config.robots else None) for name in names}


def _evaluation(config: Config, options: Options) -> Evaluation:
    if not config.is_battle:
        if options.against:
            raise TankqError(f"against is for the tank battle, not {config.env}: leave it out.")
        return Evaluation((), options.rounds)
    own = tuple(name for name in config.opponent if not is_self(name))
    return Evaluation(options.against or own or ("rivals",), options.rounds)


def _train(training: Training, run: Run, place: Workplace) -> Policy:
    run.folder.mkdir(exist_ok=True)
    training.train(run, place.keep_going)
    if not training.finished:
        raise Stopped
    return training.agent
