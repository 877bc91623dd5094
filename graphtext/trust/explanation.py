"""Why a text got its label. Words are deleted and the text is read again, so any model will do."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from graphtext.data.chunks import chunks
from graphtext.pipeline import Pipeline
from graphtext.text import Document

TRIED = 24
"""Words that are deleted one by one. Of a longer text, groups are tried first."""
GROUPS = 12

Spans = list[tuple[int, int]]


@dataclass(frozen=True)
class Word:
    word: str
    weight: float
    """How far the label's log-odds fall without it."""
    spans: Spans
    """Where it stands in the text, as slices."""


@dataclass(frozen=True)
class Neighbour:
    row: int
    label: Any
    similarity: float


@dataclass(frozen=True)
class Explanation:
    label: Any
    confidence: float | None
    words: list[Word]
    """Those that speak for the label, the strongest first."""
    examples: list[Neighbour]
    """The nearest labelled texts."""


def explain(
    pipeline: Pipeline, texts: Sequence[str], words: int = 5, examples: int = 3
) -> list[Explanation]:
    documents = list(pipeline.annotator.annotate(texts, pipeline.needs))
    reading = pipeline.read(documents)
    confidences, labels = reading.probabilities.max(dim=1)
    cases = [
        _Case(text, int(label), _log_odds(logits, int(label)), words_in(document))
        for text, document, label, logits in zip(
            texts, documents, labels, reading.logits, strict=True
        )
    ]
    while long := [case for case in cases if len(case.spans) > TRIED]:
        groups = [_groups(list(case.spans)) for case in long]
        for case, own, drops in zip(long, groups, _drops(pipeline, long, groups), strict=True):
            best = sorted(range(GROUPS), key=drops.__getitem__)[-GROUPS // 3 :]
            case.spans = {word: case.spans[word] for n in sorted(best) for word in own[n]}
    drops_by_case = _drops(pipeline, cases, [[[word] for word in case.spans] for case in cases])
    return [
        Explanation(
            pipeline.classes[case.label],
            float(confidence),
            _strongest(case, drops)[:words],
            _neighbours(pipeline, vector, examples),
        )
        if case.text.strip()
        else Explanation(None, None, [], [])
        for case, drops, confidence, vector in zip(
            cases, drops_by_case, confidences, reading.vectors, strict=True
        )
    ]


def without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    bounds = [0, *(place for span in sorted(spans) for place in span), len(text)]
    rest = "".join(text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
    return re.sub("  +", " ", rest).strip()


@dataclass
class _Case:
    text: str
    label: int
    log_odds: float
    spans: dict[str, Spans]
    """Of the words that are still in question."""


def words_in(document: Document) -> dict[str, Spans]:
    """Stop words such as "not" may decide a label, so they are tried too where there is room."""
    # A character whose lower case is longer would shift every later place.
    lower = "".join(c.lower()[0] for c in document.text).replace("ς", "σ")  # noqa: RUF001
    spans: dict[str, Spans] = {}
    end = 0
    for word in document.words:
        spelling = word.replace("i\u0307", "i").replace("ς", "σ")  # noqa: RUF001
        # An annotator may change a spelling, so a word is looked for only nearby.
        if (start := lower.find(spelling, end, end + len(word) + 200)) >= 0:
            end = start + len(spelling)
            if any(map(str.isalnum, word)):
                spans.setdefault(word, []).append((start, end))
    content = set(document.content_words)
    return spans if len(spans) <= TRIED else {w: at for w, at in spans.items() if w in content}


def _groups(words: list[str]) -> list[list[str]]:
    return [words[len(words) * n // GROUPS : len(words) * (n + 1) // GROUPS] for n in range(GROUPS)]


def _drops(
    pipeline: Pipeline, cases: Sequence[_Case], groups: Sequence[Sequence[Sequence[str]]]
) -> list[list[float]]:
    """For each case, the fall in its label's log-odds without each of its groups of words."""
    trials = (
        (n, without(case.text, (span for word in group for span in case.spans[word])))
        for n, case in enumerate(cases)
        for group in groups[n]
    )
    drops: list[list[float]] = [[] for _ in cases]
    for chunk in chunks(trials, lambda trial: len(trial[1])):
        reading = pipeline.read_texts([text for _, text in chunk])
        for (n, _), logits in zip(chunk, reading.logits, strict=True):
            drops[n].append(cases[n].log_odds - _log_odds(logits, cases[n].label))
    return drops


def _log_odds(logits: Tensor, label: int) -> float:
    return float(logits[label] - torch.cat([logits[:label], logits[label + 1 :]]).logsumexp(dim=0))


def _strongest(case: _Case, drops: list[float]) -> list[Word]:
    found = (
        Word(case.text[slice(*spans[0])], drop, spans)
        for spans, drop in zip(case.spans.values(), drops, strict=True)
        if drop > 1e-3
    )
    return sorted(found, key=lambda word: -word.weight)


def _neighbours(pipeline: Pipeline, vector: Tensor, count: int) -> list[Neighbour]:
    if pipeline.evidence is None:
        return []
    known = pipeline.evidence.examples
    cosines, places = (known.vectors @ vector).topk(min(count, len(known.rows)))
    return [
        Neighbour(int(known.rows[place]), pipeline.classes[known.labels[place]], float(cosine))
        for cosine, place in zip(cosines, places, strict=True)
    ]
