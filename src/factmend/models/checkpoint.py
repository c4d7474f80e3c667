"""A checkpoint is a folder that loads alone: `factmend.json` and safetensors, with no pickle and no code."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers.utils.hub import cached_file

from factmend.errors import ModelError, SettingsError, one_line
from factmend.models.base import FactModel, ModelSettings
from factmend.models.correctors import FecCorrector, ListCorrector, TagCorrector
from factmend.models.draft_writer import DraftWriter
from factmend.models.editor import Editor
from factmend.models.generative_identifiers import GenerativeListIdentifier, GenerativeTagIdentifier
from factmend.models.hub import download
from factmend.models.reviewing import Reviewer
from factmend.models.runtime import load_pretrained, loading
from factmend.models.tagger import JointIdentifier, TokenIdentifier
from factmend.storage import bundled, code_version, write_json

FORMAT_VERSION = 1
SHIPPED = bundled("checkpoints") / "editor"
FITTED = {"calibration", "flag_threshold", "edit_threshold", "review"}
INHERITED = {"base", "revision", "lora_rank", "frozen_layers", *FITTED}
MANIFEST, WEIGHTS, REVIEWER = "factmend.json", "factmend.safetensors", "reviewer"
_HUB_NAME = re.compile(r"(?P<name>(?P<owner>\w[\w.-]*)/[\w.-]+)(?:@(?P<revision>[\w.-]+))?")
MODELS: dict[str, type[FactModel]] = {
    "token_identifier": TokenIdentifier,
    "joint_identifier": JointIdentifier,
    "generative_tag_identifier": GenerativeTagIdentifier,
    "generative_list_identifier": GenerativeListIdentifier,
    "tag_corrector": TagCorrector,
    "list_corrector": ListCorrector,
    "fec_corrector": FecCorrector,
    "summarizer": DraftWriter,
    "editor": Editor,
}


def model_settings(values: Mapping[str, Any]) -> ModelSettings:
    if (kind := values.get("kind")) not in MODELS:
        raise SettingsError(f"no model is called {kind!r}; choose from {', '.join(MODELS)}")
    return MODELS[kind].settings_class.read(values)


def _build(
    settings: ModelSettings, name: str, revision: str | None, dtype: torch.dtype | str = torch.float32
) -> FactModel:
    model_class = MODELS[settings.kind]
    backbone, tokenizer = load_pretrained(model_class.auto_class, name, revision, dtype, settings.dropout)
    return model_class(settings, backbone, tokenizer)


def new_model(settings: ModelSettings) -> FactModel:
    """An untrained model on its pretrained base, pinned to the revision that was loaded."""
    model = _build(settings, settings.base, settings.revision)
    if Path(settings.base).is_dir():
        model.settings = settings.changed(base=str(Path(settings.base).resolve()))
    else:
        config = cached_file(settings.base, "config.json", revision=settings.revision, local_files_only=True)
        model.settings = settings.changed(revision=Path(str(config)).parent.name)
    return model


def _own_weights(model: FactModel) -> dict[str, torch.Tensor]:
    """What the backbone's files do not hold: the heads, and any LoRA matrices."""
    weights = model.trained_weights()
    if model.settings.lora_rank:
        return {name: weight.half() if "lora_" in name else weight for name, weight in weights.items()}
    return {name: weight for name, weight in weights.items() if not name.startswith("backbone.")}


def write_settings(settings: ModelSettings, folder: Path) -> None:
    write_json(folder / MANIFEST, {"format_version": FORMAT_VERSION, "model": settings.model_dump(mode="json")})


def _beside(folder: Path) -> tuple[Path, Path]:
    return folder.with_name(f".{folder.name}.fresh"), folder.with_name(f".{folder.name}.stale")


def recover_checkpoint(folder: Path) -> None:
    """Put back the last whole checkpoint, if a kill fell between moving it away and moving the new one in."""
    if not folder.exists() and (stale := _beside(folder)[1]).is_dir():
        stale.rename(folder)


def save_checkpoint(model: FactModel, folder: Path) -> None:
    """Replace `folder` only once the new checkpoint is whole."""
    fresh, stale = _beside(folder)
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir(parents=True)
    try:
        if not model.settings.lora_rank:
            model.backbone.save_pretrained(fresh)
            model.tokenizer.save_pretrained(fresh)
        save_file(_own_weights(model), fresh / WEIGHTS)
        write_settings(model.settings, fresh)
        if model.reviewer_folder:
            shutil.copytree(model.reviewer_folder, fresh / REVIEWER)
    except (OSError, SafetensorError) as error:
        shutil.rmtree(fresh, ignore_errors=True)
        raise ModelError(f"cannot write the checkpoint {folder}: {one_line(error)}") from error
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


def _downloaded(name: str, revision: str | None) -> Path:
    try:
        with loading(name):
            return download(name, revision, WEIGHTS)
    except ModelError as error:
        raise ModelError(f"no checkpoint at {name}: there is no such folder, and {error}") from error


def find_checkpoint(path: Path | str) -> Path:
    """A checkpoint's folder, that of the run which exported it, `shipped`, or a hub name: `owner/name[@revision]`."""
    on_hub = _HUB_NAME.fullmatch(Path(path).as_posix())
    if on_hub and not Path(on_hub["owner"]).exists() and on_hub["owner"] != "runs":  # a mistyped path stays here
        return _downloaded(on_hub["name"], on_hub["revision"])
    folder = SHIPPED if str(path) == "shipped" else Path(path).expanduser()
    return folder / "checkpoint" if (folder / "checkpoint" / MANIFEST).is_file() else folder


def version_of(folder: Path) -> list[object]:
    """What changes when factmend is upgraded, or the checkpoint is trained or calibrated again."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [code_version(), *((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)]


def load_weights(model: FactModel, folder: Path) -> None:
    with loading(str(folder)):
        weights = load_file(folder / WEIGHTS)
        if weights.keys() != _own_weights(model).keys():
            raise ValueError(f"the weights in {WEIGHTS} are not those that {MANIFEST} describes")
        model.load_state_dict(weights, strict=False)


def _backbone_of(folder: Path, settings: ModelSettings) -> tuple[str, str | None]:
    return (settings.base, settings.revision) if settings.lora_rank else (str(folder), None)


def continued_model(settings: ModelSettings, start: Path) -> FactModel:
    """A model to train on from a checkpoint, whose base and thresholds it keeps. A new head starts afresh."""
    folder = find_checkpoint(start)
    earlier = read_settings(folder)
    if earlier.kind != settings.kind:
        raise SettingsError(f"{folder} holds a {earlier.kind}; to go on from it, set model={earlier.kind}")
    model = _build(settings.changed(**earlier.model_dump(include=INHERITED)), *_backbone_of(folder, earlier))
    with loading(str(folder)):
        model.load_state_dict(load_file(folder / WEIGHTS), strict=False)
    model.reviewer_folder = folder / REVIEWER if (folder / REVIEWER).is_dir() else None
    return model


def _reviewer_of(editor: Editor, folder: Path, device: torch.device) -> Reviewer:
    settings = read_settings(folder)
    if settings.kind != "joint_identifier" or getattr(settings, "types", ()) != editor.settings.types:
        raise ModelError(f"{folder} must hold a joint_identifier with the editor's types of error")
    if settings.lora_rank and not Path(settings.base).is_dir():
        with loading(settings.base):  # now, so that a later run needs no network
            download(settings.base, settings.revision)

    def load() -> JointIdentifier:
        model = load_checkpoint(folder, device)
        assert isinstance(model, JointIdentifier)
        model.settings = model.settings.changed(max_tokens=editor.settings.max_tokens)
        editor.int8_layers += model.int8_layers  # a close call is worked out again by both
        return model

    return Reviewer(load)


def load_checkpoint(folder: Path, device: torch.device, fast: bool = False) -> FactModel:
    """`fast` leaves out an editor's reviewer."""
    settings = read_settings(folder)
    model = _build(settings, *_backbone_of(folder, settings), "auto")  # as stored, so that it is cast only once
    load_weights(model, folder)
    model.prepare_for_inference(device)
    if isinstance(model, Editor) and (folder / REVIEWER).is_dir() and not fast:
        model.reviewer = _reviewer_of(model, folder / REVIEWER, device)
    return model
