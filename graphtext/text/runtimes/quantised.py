"""A sentence encoder with 8-bit weights on ONNX Runtime. It needs neither transformers nor a GPU.

Dynamic quantisation takes its scale from the whole input, so a batch would make a text's vector
depend on the texts beside it. Each thread therefore runs one text at a time.
"""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from tokenizers import Tokenizer

from graphtext.text.runtimes import Spans
from graphtext.text.vectors import Matrix

GRAPH, TOKENISER, SETTINGS = "model.onnx", "tokenizer.json", "settings.json"
INPUT = "input_ids"
_BLOCK = 256  # texts between two reports of progress


class OnnxRuntime:
    """Runs a folder that `onnx_export` has written."""

    def __init__(self, folder: Path) -> None:
        settings = json.loads((folder / SETTINGS).read_bytes())
        self.room: int = settings["room"]
        self._prompt: str = settings["prompt"]
        self._whole, self._truncating = (
            Tokenizer.from_file(str(folder / TOKENISER)) for _ in range(2)
        )
        self._truncating.enable_truncation(settings["max_length"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        # Without this, the 8-bit products overflow on processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, providers=["CPUExecutionProvider"]
        )

    def spans(self, texts: Sequence[str]) -> list[Spans]:
        return [each.offsets for each in self._whole.encode_batch(texts, add_special_tokens=False)]

    def encode(self, texts: Sequence[str], pieces: Sequence[int] = ()) -> Iterator[Matrix]:
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            for first in range(0, len(texts), _BLOCK):
                prompted = [self._prompt + text for text in texts[first : first + _BLOCK]]
                inputs = [each.ids for each in self._truncating.encode_batch_fast(prompted)]
                yield np.vstack(list(threads.map(self._run, inputs)))

    def _run(self, ids: list[int]) -> Matrix:
        vector: Matrix = self._session.run(None, {INPUT: np.array([ids], np.int64)})[0]
        return vector
