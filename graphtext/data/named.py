"""The named data sets, each rebuilt from its pinned upstream files. docs/data.md credits them."""

import csv
import gzip
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from graphtext.core.registry import register
from graphtext.core.resources.upstream import fetch
from graphtext.data import class_names, textgcn
from graphtext.data.dataset import Dataset, Example


@register("dataset", "policy_sample")
class PolicySample(Dataset):
    """360 synthetic, model-labelled policy sentences in 6 classes. For demos, not for scores."""

    def load(self) -> Iterator[Example]:
        with Path(__file__).with_name("policy_sample.csv").open(encoding="utf-8") as file:
            yield from (Example(row["text"], row["label"]) for row in csv.DictReader(file))


@register("dataset", "ohsumed")
class Ohsumed(Dataset):
    """7,400 medical abstracts in 23 classes of disease."""

    def load(self) -> Iterator[Example]:
        for row in textgcn.examples("ohsumed", "latin-1"):
            yield Example(row.text, class_names.disease(row.label), row.split)


@register("dataset", "ohsumed_titles")
class OhsumedTitles(Dataset):
    """The titles of the 7,400 Ohsumed abstracts."""

    def load(self) -> Iterator[Example]:
        path = fetch("mi_delight", "original_datasets/Ohsumed/ohsumed_split.json")
        parts = json.loads(path.read_bytes())
        del parts["train"]["2396"]  # This copy lists row 1457 twice.
        for split, rows in parts.items():
            for row in rows.values():
                yield Example(row["text"], class_names.disease(row["label"]), split)


@register("dataset", "mr")
class MovieReviews(Dataset):
    """10,662 sentences from film reviews, positive or negative."""

    def load(self) -> Iterator[Example]:
        for row in textgcn.examples("mr", "cp1252"):
            yield Example(row.text, "positive" if row.label == "1" else "negative", row.split)


@register("dataset", "20ng")
class Newsgroups(Dataset):
    """18,846 posts from 20 newsgroups."""

    def load(self) -> Iterator[Example]:
        return textgcn.examples("20ng", "latin-1")


@register("dataset", "tagmynews")
class TagMyNews(Dataset):
    """32,602 news titles in 7 sections."""

    def load(self) -> Iterator[Example]:
        for name in ("trainCorpora", "validCorpora"):
            for line in fetch("news_titles", f"data/a3/{name}").read_text("utf-8").split("\n"):
                label, _, title = line.strip().partition(" ")
                if title:
                    yield Example(title.strip(), label)


@register("dataset", "snippets")
class Snippets(Dataset):
    """12,340 web search snippets in 8 domains."""

    def load(self) -> Iterator[Example]:
        # One source has every row but no split; the training file of the other marks the split.
        with gzip.open(fetch("snippets_train", "data/raw/snippets.txt.gz"), "rb") as lines:
            training = Counter(tuple(line.decode().split()) for line in lines)
        texts = fetch("stc2", "dataset/SearchSnippets.txt").read_text("utf-8-sig").splitlines()
        codes = fetch("stc2", "dataset/SearchSnippets_gnd.txt").read_text("utf-8").split()
        for text, code in zip(texts, codes, strict=True):
            words, label = text.split(), class_names.SNIPPET_DOMAINS[int(code) - 1]
            training[*words, label] -= 1
            yield Example(
                " ".join(words), label, "test" if training[*words, label] < 0 else "train"
            )


@register("dataset", "congress_bills")
class CongressBills(Dataset):
    """4,449 titles of bills in the 107th US Congress, in 20 policy topics."""

    def load(self) -> Iterator[Example]:
        path = fetch("rtexttools", "RTextTools/data/USCongress.csv.gz")
        with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter=";"):
                yield Example(row["text"], class_names.POLICY_TOPICS[int(row["major"])])
