"""A trained model on disk: YAML, JSON and safetensors, with no pickle."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import safetensors.torch
from pydantic import BaseModel
from torch import Tensor

from graphtext.errors import GraphtextError
from graphtext.graphs import State
from graphtext.pipeline.card import Card, Data
from graphtext.pipeline.evidence import Evidence
from graphtext.plugins import load_parts
from graphtext.recipe import FULL, Cookbook, Recipe
from graphtext.registry import REGISTRIES
from graphtext.resources.files import atomic

FORMAT = 3

_CONTENT = ("names.json", "card.json", "recipe.yaml", "graphs.safetensors", "weights.safetensors")
_EVIDENCE = "evidence.safetensors"  # Format 1 has none.
_OUR_OWN = re.compile(
    r"report\.html|report\.files(/(classes|confusion|curves|learned)\.(csv|md|tex|svg))?"
    r"|(.*/)?\.DS_Store"
)


@dataclass(frozen=True)
class Saved:
    recipe: Recipe
    classes: list[Any]
    card: Card
    states: dict[str, State]
    weights: dict[str, Tensor]
    evidence: Evidence | None

    def check_resources(self, found: dict[str, str]) -> None:
        """Other vectors than those it was trained with would give wrong labels, silently."""
        used = self.card.resources.items()
        if changed := [f"{name} ({mark})" for name, mark in used if found.get(name) != mark]:
            raise GraphtextError(
                f"The model was trained with another version of {', '.join(changed)}. "
                "Provide that version, or train again."
            )


class _Manifest(BaseModel):
    format: int
    sha256: dict[str, str]


class _Names(BaseModel):
    classes: list[str | int | float | bool]
    graphs: dict[str, dict[str, list[str]]]
    """The builders' lists of names. Their arrays are in graphs.safetensors, as `graph/key`."""


def is_users_page(path: Path) -> bool:
    """Whether something is there that is not one of our reports."""
    mark = b'<meta name="generator" content="graphtext">'
    return path.exists() and not (path.is_file() and mark in path.read_bytes()[:500])


def check_replaceable(folder: Path) -> None:
    """A model may take the place of nothing, of an empty folder, or of a model and nothing else."""
    if not next(each for each in (folder, *folder.parents) if each.exists()).is_dir():
        raise GraphtextError(
            f"{folder} cannot be a folder: a file is in the way. Choose another name."
        )
    if folder.resolve() == Path.cwd():
        raise GraphtextError("A model needs a folder of its own, not the working directory.")
    paths = *folder.glob("*"), *folder.glob("report.files/*")
    found = set(filterfalse(_OUR_OWN.fullmatch, (p.relative_to(folder).as_posix() for p in paths)))
    found -= {_EVIDENCE}
    found |= {"report.html"} if is_users_page(folder / "report.html") else set()
    # A damaged model may lack a file.
    if any(path.name != ".DS_Store" for path in paths) and not (
        {"model.json", "names.json"} <= found <= {"model.json", *_CONTENT}
    ):
        raise GraphtextError(
            f"{folder} holds something other than a graphtext model, and is left as it is. "
            "Choose another name."
        )


def serialise(saved: Saved) -> dict[str, bytes]:
    """The content of each file of a model's folder."""
    lists, arrays = {}, {}
    for graph, state in saved.states.items():
        lists[graph] = {key: value for key, value in state.items() if isinstance(value, list)}
        for key in state.keys() - lists[graph].keys():
            arrays[f"{graph}/{key}"] = np.ascontiguousarray(state[key])
    weights = {key: value.cpu().contiguous().clone() for key, value in saved.weights.items()}
    files = {
        "names.json": _Names(classes=saved.classes, graphs=lists).model_dump_json().encode(),
        "card.json": saved.card.model_dump_json(indent=1).encode(),
        "recipe.yaml": saved.recipe.to_yaml().encode(),
        "graphs.safetensors": safetensors.numpy.save(arrays),
        "weights.safetensors": safetensors.torch.save(weights),
    }
    files |= {_EVIDENCE: saved.evidence.to_bytes()} if saved.evidence else {}
    digests = {name: _checksum(name, content) for name, content in files.items()}
    manifest = _Manifest(format=FORMAT, sha256=digests)
    return files | {"model.json": manifest.model_dump_json(indent=1).encode()}


def write(files: Mapping[str, bytes], folder: Path) -> None:
    check_replaceable(folder)
    with atomic(folder.resolve()) as draft:
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)


def read(folder: Path) -> Saved:
    if not (folder / "model.json").is_file():
        raise GraphtextError(f"{folder} is not a saved model: it has no model.json.")
    try:
        content = json.loads((folder / "model.json").read_bytes())
        if content["format"] > FORMAT:
            raise GraphtextError(f"{folder} was saved by a newer graphtext. Upgrade to load it.")
        manifest = _Manifest.model_validate(content)
        wanted = *_CONTENT, *({_EVIDENCE} & manifest.sha256.keys())
        files = {name: (folder / name).read_bytes() for name in wanted}
        for name, content in files.items():
            if _checksum(name, content) != manifest.sha256[name]:
                raise ValueError(f"{name} has changed since it was saved")
        names = _Names.model_validate_json(files["names.json"])
        card = Card.model_validate_json(files["card.json"])
        states: dict[str, State] = {graph: {**lists} for graph, lists in names.graphs.items()}
        for name, array in safetensors.numpy.load(files["graphs.safetensors"]).items():
            graph, _, key = name.rpartition("/")
            states[graph][key] = array
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from error
    _require_plugins(folder, card)
    recipe = Cookbook(str(folder / "recipe.yaml")).resolve()[FULL]
    weights = safetensors.torch.load(files["weights.safetensors"])
    evidence = Evidence.from_bytes(files[_EVIDENCE]) if _EVIDENCE in files else None
    return Saved(recipe, names.classes, card, states, weights, evidence)


def trained_on(folder: Path) -> Data | None:
    """If the folder has a model whose card can be read."""
    try:
        return Card.model_validate_json((folder / "card.json").read_bytes()).data
    except (OSError, ValueError):
        return None


def _require_plugins(folder: Path, card: Card) -> None:
    load_parts()
    present = {f"{kind} {name}" for kind, each in REGISTRIES.items() for name in each.parts}
    if missing := [
        f"the {part}, from {at}" for part, at in card.plugins.items() if part not in present
    ]:
        raise GraphtextError(
            f"The model in {folder} needs a plugin that is not loaded: {'; '.join(missing)}. "
            "Install it or give it with --plugin; in Python, import it first."
        )


def _checksum(name: str, content: bytes) -> str:
    """Version control may change the line endings of a text file, which does no harm."""
    plain = content if name.endswith(".safetensors") else content.replace(b"\r\n", b"\n")
    return hashlib.sha256(plain).hexdigest()


def damaged(folder: Path, error: Exception) -> GraphtextError:
    cause = str(error).splitlines()[0]
    return GraphtextError(f"The model in {folder} is damaged: {cause}. Copy or train it again.")
