"""Hugging Face models."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from graphtext.errors import GraphtextError
from graphtext.resources.files import file_digest


class HubModel:
    """A folder, a name, or `name@commit`. It is loaded only when needed, so not on a warm cache."""

    architecture = "AutoModel"

    def __init__(self, reference: str) -> None:
        self.name, _, self._commit = (
            (reference, "", "") if Path(reference).is_dir() else reference.partition("@")
        )

    @cached_property
    def version(self) -> str:
        """A folder's digest, or the commit: the one named, or else the one already downloaded."""
        if Path(self.name).is_dir():
            return file_digest(Path(self.name))
        if self._commit:
            return self._commit
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        with self.loading():
            found = try_to_load_from_cache(self.name, "config.json")
            return Path(
                found if isinstance(found, str) else hf_hub_download(self.name, "config.json")
            ).parent.name

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        """The tokeniser and the model."""
        import transformers

        with self.loading():
            return (
                transformers.AutoTokenizer.from_pretrained(self.name, revision=self.version),
                getattr(transformers, self.architecture).from_pretrained(
                    self.name, revision=self.version
                ),
            )

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Load quietly, and explain a failure."""
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            with torch.random.fork_rng(devices=[]):  # A cold cache must not shift the run's seed.
                yield
        except (OSError, ValueError) as error:
            raise GraphtextError(
                f"Could not load the model {self.name}: {str(error).splitlines()[0]}\n"
                f"Check https://huggingface.co/{self.name}, or give a folder that holds the model."
            ) from error
