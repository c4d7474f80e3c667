"""The commands that take Hydra overrides."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from factmend.cli.terminal import errors, output, quiet_model_loading
from factmend.errors import SettingsError, one_line
from factmend.readers.own import own_files
from factmend.storage import bundled


def _for_own_rows(name: str, overrides: Sequence[str]) -> list[str]:
    """`data.dir=` alone, if it names a user's own rows and not a folder of corpora, adapts the shipped editor."""
    given = dict(override.partition("=")[::2] for override in overrides)
    path = Path(given.get("data.dir", "").strip("'\"")).expanduser()
    is_own = "data.dir" in given and own_files(path) and not (path / "samsum").is_dir()
    if given.get("data", "own") != "own" or not (is_own or "data" in given):
        return []
    implied = {"data": "own"}
    if name == "train" and given.get("model", "editor") == "editor":
        bare = "model.base" in given or given.get("start_from") == "null"
        implied |= {"model": "editor"} if bare else {"experiment": "adapt"}
    return [f"{key}={value}" for key, value in implied.items() if key not in given]


def read_config(name: str, overrides: Sequence[str]) -> dict[str, Any]:
    overrides = [*_for_own_rows(name, overrides), *overrides]
    try:
        with initialize_config_dir(str(bundled("configs")), version_base="1.3"):
            config = OmegaConf.to_container(compose(name, list(overrides)), resolve=True, throw_on_missing=True)
    except MissingConfigException as error:
        group, _, choice = (error.missing_cfg_file or "").rpartition("/")
        raise SettingsError(f"no {group} is called {choice!r}; choose from {', '.join(error.options or [])}") from error
    except (HydraException, OmegaConfBaseException) as error:
        raise SettingsError(f"bad setting: {one_line(error)}") from error
    assert isinstance(config, dict)
    return {str(key): value for key, value in config.items()}


def _quiet_libraries() -> None:
    import datasets

    datasets.disable_progress_bars()
    datasets.logging.set_verbosity(logging.CRITICAL)
    quiet_model_loading()


def run_prepare(config: dict[str, Any]) -> None:
    from factmend.training.preparation import PreparationSettings, prepare

    _quiet_libraries()
    settings = PreparationSettings.read(config)
    output.print(prepare(settings))
    errors.print(f"Wrote {settings.output}")


def run_train(config: dict[str, Any]) -> None:
    from factmend.training.run import TrainingSettings, train

    _quiet_libraries()
    for name in ("lightning.pytorch.utilities.rank_zero", "lightning.fabric.utilities.rank_zero"):
        logging.getLogger(name).setLevel(logging.WARNING)
    # The batches resume by themselves, and making them takes too little time to need workers.
    for advice in ("You're resuming from a checkpoint", "The '.*' does not have many workers", ".*LeafSpec"):
        warnings.filterwarnings("ignore", advice)
    settings = TrainingSettings.read(config)
    if checkpoint := train(settings):
        if settings.data.own:
            from factmend.evaluation.adaptation import calibrate_and_compare

            output.print(calibrate_and_compare(settings, checkpoint).table())
        output.print(f"Checkpoint: {checkpoint}")


def run_eval(config: dict[str, Any]) -> None:
    from factmend.evaluation.run import EvaluationSettings, evaluate

    _quiet_libraries()
    settings = EvaluationSettings.read(config)
    if settings.table or settings.sheet or settings.ratings or settings.asking.file:
        from factmend.evaluation.experiments import run_experiments

        for table in run_experiments(settings):
            output.print(table)
        return
    if report := evaluate(settings):
        output.print(*report.tables())
        errors.print(f"Wrote {report.folder}")


def run_predict(config: dict[str, Any]) -> None:
    from factmend.cli.bulk import Bulk
    from factmend.cli.inputs import require_own_file
    from factmend.cli.mending import RESULT_FIELDS, Job
    from factmend.mending.team import TeamSettings, team_mender

    quiet_model_loading()
    team, edit, columns = TeamSettings.read(config.pop("trainer")), config.pop("edit"), config.pop("columns")
    rows, results = (Path(str(config.pop(name))) for name in ("input", "output"))
    require_own_file("output", results, rows)
    bulk = Bulk(rows, results, columns, RESULT_FIELDS)
    with team_mender(team, **config) as mender:
        status = Job(config, edit, as_json=False).run_rows(bulk, mender) if mender else 0
    raise SystemExit(status)


def run_calibrate(config: dict[str, Any]) -> None:
    from factmend.evaluation.calibration import CalibrationSettings, calibrate

    _quiet_libraries()
    fitted = calibrate(CalibrationSettings.read(config))
    output.print(fitted.model_dump_json(include={"calibration", "flag_threshold", "edit_threshold"}))


def run_either_or(config: dict[str, Any]) -> None:
    from factmend.evaluation.asking.building import BuildingSettings, build

    _quiet_libraries()
    settings = BuildingSettings.read(config)
    build(settings)
    errors.print(f"Wrote {settings.output}")


RUNS = {
    "either_or": run_either_or,
    "prepare": run_prepare,
    "train": run_train,
    "eval": run_eval,
    "predict": run_predict,
    "calibrate": run_calibrate,
}
