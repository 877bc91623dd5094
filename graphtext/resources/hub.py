"""Hugging Face models."""

from functools import cached_property
from pathlib import Path
from typing import Any

from graphtext.errors import GraphtextError
from graphtext.resources.files import file_digest


class HubModel:
    """A model by name or folder. It is loaded only when needed, which a warm cache avoids."""

    architecture = "AutoModel"

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def version(self) -> str:
        return file_digest(Path(self.name)) if Path(self.name).is_dir() else "main"

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        """The tokeniser and the model."""
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            with torch.random.fork_rng(devices=[]):  # A cold cache must not shift the run's seed.
                return (
                    transformers.AutoTokenizer.from_pretrained(self.name),
                    getattr(transformers, self.architecture).from_pretrained(self.name),
                )
        except (OSError, ValueError) as error:
            raise GraphtextError(
                f"Could not load the model {self.name}: {str(error).splitlines()[0]}\n"
                f"Check https://huggingface.co/{self.name}, or give a folder that holds the model."
            ) from error
