"""`train` and `predict` beside sentence-transformers with the same encoders, from empty caches.

python benchmarks/scale.py 10000 100000
python benchmarks/scale.py 10000 --labelled 10000
python benchmarks/scale.py 100000 1000000 --streaming

Each text joins halves of two TagMyNews titles of one class. --streaming measures only `predict`'s
memory, on CSV and JSON Lines, with a model that has no sentence encoder or document graph.
"""

import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random
from typing import Any

import click
import pandas as pd
from processes import empty_cache, measure
from record import record

from graphtext.data.named import TagMyNews

EMBED = """
import json, sys, pandas, sentence_transformers
texts = list(pandas.read_csv(sys.argv[1]).text)
for name, commit in json.load(open(sys.argv[2]))["resources"].items():
    model = sentence_transformers.SentenceTransformer(name, revision=commit)
    model.encode(texts, prompt="query: " if "e5" in name else None)
"""


def sheet(rows: int, labelled: int) -> pd.DataFrame:
    titles, rng = defaultdict(list), Random(0)
    for example in TagMyNews().examples():
        titles[example.label].append(example.text.split())
    labels: dict[str, str] = {}
    while len(labels) < rows:
        first, second = rng.sample(titles[label := rng.choice(list(titles))], 2)
        text = " ".join(first[: len(first) // 2] + second[len(second) // 2 :])
        labels.setdefault(text, label if len(labels) < labelled else "")
    return pd.DataFrame(labels.items(), columns=["text", "label"])


def cold(*arguments: object) -> dict[str, float]:
    with empty_cache() as cache:
        return measure(cache, *arguments)


def against_embedding(table: pd.DataFrame, folder: Path) -> dict[str, Any]:
    file, model = folder / "rows.csv", folder / "model"
    table.to_csv(file, index=False)
    figures = {
        "train": cold("-m", "graphtext", "train", file, "--out", model),
        "embed": cold("-c", EMBED, file, model / "card.json"),
        "predict": cold("-m", "graphtext", "predict", model, file, "--out", folder / "out.csv"),
    }
    for step in ("train", "predict"):
        figures[step]["times_embed"] = round(
            figures[step]["seconds"] / figures["embed"]["seconds"], 2
        )
    return figures


def streaming(table: pd.DataFrame, folder: Path) -> dict[str, Any]:
    table[:2000].to_csv(folder / "few.csv", index=False)
    table.to_csv(folder / "rows.csv", index=False)
    table.to_json(folder / "rows.jsonl", orient="records", lines=True)
    model, lighter = folder / "model", "model={branches: {meaning: null}, encoder: null}"
    cold("-m", "graphtext", "train", folder / "few.csv", "--out", model, "--set", lighter)
    return {
        kind: cold(
            "-m",
            "graphtext",
            "predict",
            model,
            folder / f"rows.{kind}",
            "--out",
            folder / f"out.{kind}",
        )
        for kind in ("csv", "jsonl")
    }


@click.command(help=__doc__)
@click.argument("sizes", type=int, nargs=-1, required=True)
@click.option("--labelled", default=200, show_default=True)
@click.option("--streaming", "stream", is_flag=True)
def main(sizes: tuple[int, ...], labelled: int, stream: bool) -> None:
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            figures = (streaming if stream else against_embedding)(
                sheet(rows, labelled), Path(folder)
            )
        record("scale", f"{rows} rows/{'streaming' if stream else f'{labelled} labelled'}", figures)
        click.echo(figures)


if __name__ == "__main__":
    main()
