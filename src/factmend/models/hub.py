"""Files from the Hugging Face hub: what is cached is used with no network, and a download is announced."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

from factmend.errors import ModelError, one_line

Loaded = TypeVar("Loaded")
MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]
WEIGHTS = "model.safetensors"
log = logging.getLogger("factmend")


def _announce(name: str, revision: str | None, file: str) -> None:
    """One quick request, since the hub's client would try again for minutes."""
    try:
        size = get_hf_file_metadata(hf_hub_url(name, file, revision=revision)).size
    except EntryNotFoundError:
        size = None
    except HfHubHTTPError as error:
        raise ModelError(f"cannot load the model {name!r}: the hub answered {error.response.status_code}") from error
    except Exception as error:  # the hub client and its HTTP library share no base class
        reason = f"{name} is not downloaded yet, and the Hugging Face hub cannot be reached: {one_line(error)}"
        raise ModelError(reason) from error
    log.warning("Downloading %s%s; later runs need no network.", name, f" ({size / 1e6:,.0f} MB)" if size else "")


def from_hub(name: str, revision: str | None, load: Callable[[bool], Loaded], file: str = WEIGHTS) -> Loaded:
    """`load` takes whether to keep to local files. `file` is the large one, by which the cache is judged."""
    if Path(name).is_dir():
        return load(True)
    if try_to_load_from_cache(name, file, revision=revision) is not None:
        with suppress(OSError):  # a download that was cut short
            return load(True)
    _announce(name, revision, file)
    return load(False)


def download(name: str, revision: str | None, file: str = WEIGHTS) -> Path:
    def fetch(local: bool) -> Path:
        return Path(snapshot_download(name, revision=revision, allow_patterns=MODEL_FILES, local_files_only=local))

    return from_hub(name, revision, fetch, file)
