"""Where the model is kept, and fetching it. Nothing else in Sidegraph downloads anything."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from memory.errors import SidegraphError, installing_extra
from memory.switches import is_off, setting

HUB_NAME = "Xenova/all-MiniLM-L6-v2"
MODEL, TOKENIZER = "model.onnx", "tokenizer.json"
NO_EXTRA = f"its libraries are not installed. {installing_extra('meaning')}"

# By our name for each file: its path on the hub, and its SHA-256. The floor of relevance is set for these.
_FILES = {
    MODEL: ("onnx/model_quantized.onnx", "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
    TOKENIZER: ("tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
}


def folder() -> Path:
    named = "" if is_off("MODEL") else setting("MODEL")
    return Path(named).expanduser() if named else user_cache_path("sidegraph") / "all-MiniLM-L6-v2"


def installed() -> Path | None:
    """None unless it was fetched or its folder is named, and it is not switched off."""
    return folder() if not is_off("MODEL") and (setting("MODEL") or (folder() / MODEL).is_file()) else None


def fetch() -> bool:
    """False if it is there already. The model lands last, so that half a download is never taken for one."""
    target = folder()
    if all(_is_sound(target, name) for name in _FILES):
        return False
    try:
        from huggingface_hub import hf_hub_download
    except ImportError:
        raise SidegraphError(f"The model cannot be used: {NO_EXTRA}") from None
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target) as scratch:
        for name in (TOKENIZER, MODEL):
            path, digest = _FILES[name]
            try:
                fetched = Path(hf_hub_download(HUB_NAME, path, local_dir=scratch))
            except Exception as error:  # The hub's client has many kinds, from three libraries.
                raise SidegraphError(
                    f"{HUB_NAME} could not be fetched ({type(error).__name__}).",
                    fix=f"Try again, or name a folder with {MODEL} and {TOKENIZER} in SIDEGRAPH_MODEL.",
                ) from None
            if _digest(fetched) != digest:
                raise SidegraphError(
                    f"The hub's {path} is not the file that was tested.", fix="Upgrade Sidegraph."
                )
            fetched.replace(target / name)
    return True


def remove() -> bool:
    """Only what `fetch` put in its own folder. False if there was nothing."""
    target = user_cache_path("sidegraph") / "all-MiniLM-L6-v2"
    if was_there := os.path.lexists(target):
        shutil.rmtree(target)
    return was_there


def _is_sound(target: Path, name: str) -> bool:
    """A folder that the user named may hold a model of their own."""
    file = target / name
    return file.is_file() and (
        bool(setting("MODEL") and not is_off("MODEL")) or _digest(file) == _FILES[name][1]
    )


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
