"""A recipe file with all that it extends, from which each variant is resolved."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from graphtext.errors import unknown
from graphtext.plugins import load_parts
from graphtext.recipe.binder import Binder
from graphtext.recipe.dialect import MAX_BYTES, MAX_DEPTH, read_yaml
from graphtext.recipe.merge import Tree, is_under_removed, merge, override
from graphtext.recipe.problems import Problems, RecipeError
from graphtext.recipe.schema import DEFAULTS, Recipe
from graphtext.recipe.wiring import check_wiring

FULL = "full"
"""The variant that changes nothing."""

_VARIANT_NAME = re.compile(r"[a-z0-9_][a-z0-9_-]{0,63}")  # It becomes a folder's name.


def bundled_recipes() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    # A wheel carries the recipes inside the package; a checkout keeps them beside it.
    folder = package / "recipes" if (package / "recipes").is_dir() else package.parent / "recipes"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


class Cookbook:
    """`reference` is a path or a bundled recipe's name; `settings` are `KEY=VALUE` overrides."""

    def __init__(self, reference: str, settings: Iterable[str] = ()) -> None:
        load_parts()
        self._reference, self._problems = reference, Problems()
        self.path = _find(reference, Path())
        self._tree = DEFAULTS
        self._variants: dict[str, Tree] = {FULL: {}}
        self._include(self.path, ())
        self._settings = [self._parse_setting(setting) for setting in settings]

    @property
    def variants(self) -> list[str]:
        return list(self._variants)

    def written(self, variant: str = FULL) -> Tree:
        """A variant as it is written, before validation and defaults."""
        tree = self._tree
        for key, value in self._variants[variant].items():
            # An inherited variant may tune a branch that this recipe has dropped.
            if not is_under_removed(self._tree, key):
                tree = override(tree, key, value)
        for key, value in self._settings:
            tree = override(tree, key, value)
        return tree

    def resolve(self, variants: Sequence[str] = (FULL,)) -> dict[str, Recipe]:
        """The validated variants, or one error that lists all that is wrong with any of them."""
        problems, recipes = Problems(), {}
        problems.lines += self._problems.lines
        reported = set()
        for name in variants:
            if name not in self._variants:
                problems.add((), unknown("variant", name, self._variants))
                continue
            own = Problems()
            recipes[name] = Binder(own).bind(Recipe, self.written(name))
            check_wiring(recipes[name], own)
            suffix = "" if name == FULL else f" (variant {name})"
            problems.lines += [line + suffix for line in own.lines if line not in reported]
            reported.update(own.lines)
        problems.raise_any(self._reference)
        return {name: _without_idle_graphs(recipe) for name, recipe in recipes.items()}

    def _include(self, path: Path, children: tuple[Path, ...]) -> None:
        if path in children:
            names = " -> ".join(each.name for each in (*children, path))
            raise RecipeError(f"extends: the recipes form a cycle, {names}.")
        if len(children) > MAX_DEPTH:
            raise RecipeError(f"extends: the chain is longer than {MAX_DEPTH} recipes.")
        with path.open("rb") as file:
            tree = read_yaml(file.read(MAX_BYTES + 1), path.name, self._problems)
        if not isinstance(tree, dict):
            raise RecipeError(
                f"{path} is not a recipe, which has keys such as `extends` or `model`."
            )
        if (parent := tree.pop("extends", None)) is not None:
            if not isinstance(parent, str):
                raise RecipeError(f"extends: needs one name or path, in {path}.")
            self._include(_find(parent, path.parent), (*children, path))
        self._add_variants(tree.pop("variants", None) or {})
        self._tree = merge(self._tree, tree)

    def _add_variants(self, variants: Any) -> None:
        if not isinstance(variants, dict):
            self._problems.add(("variants",), "needs a mapping from names to changes.")
            return
        for name, changes in variants.items():
            path = ("variants", name)
            if name == FULL or not _VARIANT_NAME.fullmatch(name):
                self._problems.add(path, f"needs a name of a-z, 0-9, _ and -, other than {FULL}.")
            elif changes is None and name in self._variants:
                del self._variants[name]
            elif isinstance(changes, dict) and not any(map(_too_deep, changes)):
                self._variants[name] = self._variants.get(name, {}) | changes
            else:
                self._problems.add(path, "needs a mapping from dotted keys to values.")

    def _parse_setting(self, setting: str) -> tuple[str, Any]:
        key, equals, value = setting.partition("=")
        if not equals or not all(key.split(".")) or _too_deep(key):
            raise RecipeError(
                f"--set needs KEY=VALUE, such as solver.lr=3e-4, not {setting[:80]!r}."
            )
        return key.strip(), read_yaml(value, f"--set {key}", self._problems)


def _find(reference: str, folder: Path) -> Path:
    path, bundled = folder / Path(reference).expanduser(), bundled_recipes()
    if reference in bundled:
        return bundled[reference]
    if path.is_file():
        return path.resolve()
    raise RecipeError(
        f"There is no file {path}, and it is an {unknown('recipe', path.stem, bundled)}"
    )


def _too_deep(dotted: str) -> bool:
    return dotted.count(".") >= MAX_DEPTH


def _without_idle_graphs(recipe: Recipe) -> Recipe:
    """Dropping a branch drops its graph, with the resources and annotation that only it needs."""
    return replace(recipe, graphs={name: recipe.graphs[name] for name in recipe.model.graphs()})
