"""The kinds of part, and the names under which recipes find them."""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from graphtext.errors import GraphtextError, unknown


class Part:
    """Something a recipe can name. Each kind of part has a base class that derives from this."""

    kind: ClassVar[str]
    supplied: ClassVar[tuple[str, ...]] = ()
    """Arguments that the toolkit passes to a constructor that names them; the rest are options."""
    settings: ClassVar[Mapping[str, Any]] = {}
    """Options that every part of the kind takes, with their types. They are set as attributes."""
    cpu_only: ClassVar[bool] = False
    """For a part that cannot run on CUDA, such as one made of `dgl.nn` layers."""
    fingerprint = ""
    """A digest of the options and the code that a recipe built the part from."""

    @property
    def reads(self) -> str | None:
        """The code of the one language that the part is for, if it is for one."""
        return None

    def resources(self) -> dict[str, str]:
        """Fetch what the part reads from outside, and name each item with its version or digest."""
        return {name: mark for part in self._held() for name, mark in part.resources().items()}

    def identity(self) -> list[object]:
        """All that the part's output depends on, besides its input and what it has learned."""
        return [self.fingerprint, self.resources(), *(part.identity() for part in self._held())]

    def walk(self) -> Iterator["Part"]:
        """This part, and those within it."""
        yield self
        for part in self._held():
            yield from part.walk()

    def _held(self) -> Iterator["Part"]:
        for value in vars(self).values():
            items = value.values() if isinstance(value, dict) else [value]
            yield from (item for item in items if isinstance(item, Part))


P = TypeVar("P", bound=Part)


@dataclass(frozen=True)
class Registry:
    """The parts of one kind."""

    kind: str
    description: str
    parts: dict[str, type[Part]] = field(default_factory=dict)

    def add(self, name: str, part: type[Part]) -> None:
        """A class may replace an earlier version of itself, as when a notebook's cell is rerun."""
        if _address(taken := self.parts.get(name, part)) != _address(part):
            raise GraphtextError(
                f"The {self.kind} name {name!r} already belongs to "
                f"{taken.__module__}.{taken.__qualname__}. Choose another name."
            )
        if getattr(part, "kind", None) != self.kind:
            raise GraphtextError(
                f"{part.__name__} must derive from graphtext.{self.kind.capitalize()} "
                f"or a subclass of it, to be registered under {self.kind!r}."
            )
        self.parts[name] = part

    def get(self, name: str) -> type[Part]:
        if name not in self.parts:
            raise GraphtextError(unknown(self.kind, name, self.parts))
        return self.parts[name]

    def name_of(self, part: type[Part]) -> str:
        for name, registered in self.parts.items():
            if registered is part:
                return name
        raise GraphtextError(f"{part.__name__} is not registered. Use @graphtext.register on it.")


def _address(part: type) -> tuple[object, str]:
    """By its file, since a plugin may be both imported and given by path."""
    file = getattr(sys.modules.get(part.__module__), "__file__", None)
    return Path(file).resolve() if file else part.__module__, part.__qualname__


REGISTRIES = {
    registry.kind: registry
    for registry in (
        Registry("dataset", "labelled texts"),
        Registry("split", "which texts train, validate and test"),
        Registry("annotator", "text to words, tags, syntax and mentions"),
        Registry("vectors", "a vector for each word or entity"),
        Registry("linker", "the entities in a text"),
        Registry("augmenter", "a changed copy of a text"),
        Registry("builder", "texts to a graph"),
        Registry("edges", "a builder of one type of edge among a text's tokens"),
        Registry("encoder", "node vectors to better node vectors"),
        Registry("fusion", "several branches to one"),
        Registry("readout", "node vectors to document vectors"),
        Registry("loss", "a term of the training objective"),
        Registry("solver", "how a model is fitted"),
    )
}


def registry(kind: str) -> Registry:
    if kind not in REGISTRIES:
        raise GraphtextError(unknown("kind of part", kind, REGISTRIES))
    return REGISTRIES[kind]


def register(kind: str, name: str) -> Callable[[type[P]], type[P]]:
    """Make a class available to recipes as `name`. Its typed constructor is its YAML schema."""

    def decorate(part: type[P]) -> type[P]:
        registry(kind).add(name, part)
        return part

    return decorate
