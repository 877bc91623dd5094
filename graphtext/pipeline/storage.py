"""A trained model on disk: YAML, JSON and safetensors, with no pickle."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
import safetensors.torch
from pydantic import BaseModel
from safetensors import SafetensorError
from torch import Tensor

from graphtext.errors import GraphtextError
from graphtext.graphs import State
from graphtext.recipe import FULL, Cookbook, Recipe
from graphtext.resources.files import atomic

FORMAT = 1


@dataclass(frozen=True)
class Saved:
    recipe: Recipe
    classes: list[str]
    resources: dict[str, str]
    states: dict[str, State]
    weights: dict[str, Tensor]

    def check_resources(self, found: dict[str, str]) -> None:
        """Other vectors than those it was trained with would give wrong labels, silently."""
        if changed := [name for name, mark in self.resources.items() if found.get(name) != mark]:
            raise GraphtextError(
                f"The model was trained with another version of {', '.join(changed)}. "
                "Put that version in GRAPHTEXT_DATA, or train again."
            )


class _Manifest(BaseModel):
    format: int
    classes: list[str]
    resources: dict[str, str]
    graphs: dict[str, dict[str, list[str]]]
    """The builders' lists of names. Their arrays are in graphs.safetensors, as `graph/key`."""


def write(saved: Saved, folder: Path) -> None:
    if folder.exists():
        raise GraphtextError(f"{folder} already exists. Choose another name.")
    lists, arrays = {}, {}
    for graph, state in saved.states.items():
        lists[graph] = {key: value for key, value in state.items() if isinstance(value, list)}
        for key in state.keys() - lists[graph].keys():
            arrays[f"{graph}/{key}"] = np.ascontiguousarray(state[key])
    manifest = _Manifest(
        format=FORMAT, classes=saved.classes, resources=saved.resources, graphs=lists
    )
    weights = {key: value.cpu().contiguous().clone() for key, value in saved.weights.items()}
    with atomic(folder) as draft:
        draft.mkdir()
        (draft / "model.json").write_text(manifest.model_dump_json(), "utf-8")
        (draft / "recipe.yaml").write_text(saved.recipe.to_yaml(), "utf-8")
        (draft / "graphs.safetensors").write_bytes(safetensors.numpy.save(arrays))
        (draft / "weights.safetensors").write_bytes(safetensors.torch.save(weights))


def read(folder: Path) -> Saved:
    if not (folder / "model.json").is_file():
        raise GraphtextError(f"{folder} is not a saved model: it has no model.json.")
    try:
        content = json.loads((folder / "model.json").read_bytes())
        if content["format"] > FORMAT:
            raise GraphtextError(f"{folder} was saved by a newer graphtext. Upgrade to load it.")
        manifest = _Manifest.model_validate(content)
        states: dict[str, State] = {graph: {**lists} for graph, lists in manifest.graphs.items()}
        for name, array in safetensors.numpy.load_file(folder / "graphs.safetensors").items():
            graph, _, key = name.rpartition("/")
            states[graph][key] = array
        weights = safetensors.torch.load_file(folder / "weights.safetensors")
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise GraphtextError(f"The model in {folder} is damaged: {error}") from error
    recipe = Cookbook(str(folder / "recipe.yaml")).resolve()[FULL]
    return Saved(recipe, manifest.classes, manifest.resources, states, weights)
