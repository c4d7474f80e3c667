"""A checkpoint is a folder that loads alone: `factmend.json` and safetensors, with no pickle and no code."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers.utils.hub import cached_file

from factmend.errors import ModelError, SettingsError, one_line
from factmend.models.base import FactModel, ModelSettings
from factmend.models.correctors import FecCorrector, ListCorrector, TagCorrector
from factmend.models.editor import Editor
from factmend.models.generative_identifiers import GenerativeListIdentifier, GenerativeTagIdentifier
from factmend.models.runtime import load_pretrained, loading
from factmend.models.tagger import JointIdentifier, TokenIdentifier
from factmend.storage import bundled, write_json

FORMAT_VERSION = 1
SHIPPED = bundled("checkpoints") / "editor"
INHERITED = {"base", "revision", "lora_rank", "calibration", "flag_threshold", "edit_threshold"}
MANIFEST, WEIGHTS = "factmend.json", "factmend.safetensors"
MODELS: dict[str, type[FactModel]] = {
    "token_identifier": TokenIdentifier,
    "joint_identifier": JointIdentifier,
    "generative_tag_identifier": GenerativeTagIdentifier,
    "generative_list_identifier": GenerativeListIdentifier,
    "tag_corrector": TagCorrector,
    "list_corrector": ListCorrector,
    "fec_corrector": FecCorrector,
    "editor": Editor,
}


def model_settings(values: Mapping[str, Any]) -> ModelSettings:
    if (kind := values.get("kind")) not in MODELS:
        raise SettingsError(f"no model is called {kind!r}; choose from {', '.join(MODELS)}")
    return MODELS[kind].settings_class.read(values)


def _build(settings: ModelSettings, name: str, revision: str | None) -> FactModel:
    model_class = MODELS[settings.kind]
    backbone, tokenizer = load_pretrained(model_class.auto_class, name, revision, dropout=settings.dropout)
    return model_class(settings, backbone, tokenizer)


def new_model(settings: ModelSettings) -> FactModel:
    """An untrained model on its pretrained base, pinned to the revision that was loaded."""
    if Path(settings.base).is_dir():
        settings = settings.changed(base=str(Path(settings.base).resolve()))
    else:
        with loading(settings.base):
            snapshot = Path(str(cached_file(settings.base, "config.json", revision=settings.revision))).parent
        settings = settings.changed(revision=snapshot.name)
    return _build(settings, settings.base, settings.revision)


def _own_weights(model: FactModel) -> dict[str, torch.Tensor]:
    """What the backbone's files do not hold: the heads, and any LoRA matrices."""
    weights = model.trained_weights()
    if model.settings.lora_rank:
        return {name: weight.half() if "lora_" in name else weight for name, weight in weights.items()}
    return {name: weight for name, weight in weights.items() if not name.startswith("backbone.")}


def write_settings(settings: ModelSettings, folder: Path) -> None:
    write_json(folder / MANIFEST, {"format_version": FORMAT_VERSION, "model": settings.model_dump(mode="json")})


def save_checkpoint(model: FactModel, folder: Path) -> None:
    """Replace `folder` only once the new checkpoint is whole."""
    fresh, stale = (folder.with_name(f".{folder.name}.{state}") for state in ("fresh", "stale"))
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir(parents=True)
    if not model.settings.lora_rank:
        model.backbone.save_pretrained(fresh)
        model.tokenizer.save_pretrained(fresh)
    save_file(_own_weights(model), fresh / WEIGHTS)
    write_settings(model.settings, fresh)
    if folder.exists():
        shutil.rmtree(stale, ignore_errors=True)
        folder.rename(stale)
    fresh.rename(folder)
    shutil.rmtree(stale, ignore_errors=True)


def read_settings(folder: Path) -> ModelSettings:
    if not folder.is_dir():
        raise ModelError(f"no checkpoint at {folder}: there is no such folder")
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is not a factmend checkpoint: it has no {MANIFEST}")
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8-sig"))
        if manifest["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{folder} has checkpoint format {manifest['format_version']}; upgrade factmend to read it"
            )
        return model_settings(dict(manifest["model"]))
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{folder / MANIFEST} is damaged: {one_line(error)}") from error


def find_checkpoint(path: Path | str) -> Path:
    """A training run's folder stands for the checkpoint that it exported."""
    folder = SHIPPED if str(path) == "shipped" else Path(path).expanduser()
    return folder / "checkpoint" if (folder / "checkpoint" / MANIFEST).is_file() else folder


def load_weights(model: FactModel, folder: Path) -> None:
    with loading(str(folder)):
        weights = load_file(folder / WEIGHTS)
        if weights.keys() != _own_weights(model).keys():
            raise ValueError(f"the weights in {WEIGHTS} are not those that {MANIFEST} describes")
        model.load_state_dict(weights, strict=False)


def _build_for(folder: Path, settings: ModelSettings) -> FactModel:
    return _build(settings, *((settings.base, settings.revision) if settings.lora_rank else (str(folder), None)))


def continued_model(settings: ModelSettings, start: Path) -> FactModel:
    """A model to train on from a checkpoint, whose base and thresholds it keeps. A new head starts afresh."""
    folder = find_checkpoint(start)
    earlier = read_settings(folder)
    if earlier.kind != settings.kind:
        raise SettingsError(f"{folder} holds a {earlier.kind}; to go on from it, set model={earlier.kind}")
    model = _build_for(folder, settings.changed(**earlier.model_dump(include=INHERITED)))
    with loading(str(folder)):
        model.load_state_dict(load_file(folder / WEIGHTS), strict=False)
    return model


def load_checkpoint(folder: Path, device: torch.device) -> FactModel:
    model = _build_for(folder, read_settings(folder))
    load_weights(model, folder)
    model.prepare_for_inference(device)
    return model
