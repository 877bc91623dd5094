"""The default recipe against baselines with the same encoder, labels and inductive splits.

python benchmarks/default_recipe.py ohsumed_titles tagmynews snippets congress_bills
python benchmarks/default_recipe.py ohsumed_titles tagmynews snippets congress_bills --setfit
python benchmarks/default_recipe.py mr ohsumed --all-labels

Baselines pick their settings on the validation labels. The default recipe does not see those,
except in the entries ending in `refit`, where both sides are finally fitted on them too.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean, stdev
from typing import Any

import click
import torch
from record import SCRATCH, record
from sklearn.linear_model import LogisticRegression
from tfidf_svm import columns, tuned

from graphtext import Classifier, Example
from graphtext.core.registry import registry
from graphtext.core.resources import memo
from graphtext.data.splits import PerClass, Proportional, Standard
from graphtext.model.recipe import FULL, Cookbook
from graphtext.text.sentence_encoder import SentenceEncoder
from graphtext.training.metrics import score

ENCODER = SentenceEncoder(Cookbook("default").resolve()[FULL].graphs["sentences"].options["model"])
Rows = Sequence[Example]
Predict = Callable[[list[str]], Any]


def frozen(texts: list[str]) -> Any:
    """One chunk is what sentence-transformers reads of a text by itself."""
    with memo.using(memo.Mode.STORE):
        return ENCODER.embed(texts, 1, torch.device("cpu"))


def logistic(embed: Predict, train: Rows, validation: Rows, refit: bool = False) -> Predict:
    (texts, labels), (held_out_texts, held_out_labels) = columns(train), columns(validation)
    x, held_out = embed(texts), embed(held_out_texts)
    heads = (
        LogisticRegression(C=c, max_iter=2000).fit(x, labels)
        for c in (0.3, 1, 3, 10, 30, 100, 1000)
    )
    head = max(heads, key=lambda each: each.score(held_out, held_out_labels))
    if refit:
        head.fit([*x, *held_out], labels + held_out_labels)
    return lambda texts: head.predict(embed(texts))


def default(train: Rows, pool: Rows, *settings: str) -> Predict:
    return Classifier(settings=settings).fit(*columns(train), columns(pool)[0]).predict


def setfit(train: Rows, validation: Rows) -> Predict:
    """400 steps of 16 pairs, under a tuned head. For 160 texts, that is its paper's setting."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(ENCODER.name, revision=ENCODER.version)
    arguments = TrainingArguments(
        str(SCRATCH / "setfit"),
        batch_size=16,
        num_iterations=20,
        max_steps=400,
        save_strategy="no",
        report_to="none",
    )
    data = Dataset.from_dict(dict(zip(("text", "label"), columns(train), strict=True)))
    Trainer(model, arguments, train_dataset=data).train()
    return logistic(model.encode, train, validation)


def contestants(
    mode: str, train: Rows, validation: Rows, pool: Rows
) -> Iterator[tuple[str, Callable[[], Predict]]]:
    if mode == "setfit":
        yield "setfit", partial(setfit, train, validation)
        return
    yield "logistic", partial(logistic, frozen, train, validation)
    yield "default", partial(default, train, pool)
    if mode == "all_labels":
        yield "tfidf_svm", lambda: tuned(train, validation).predict
    else:
        yield "logistic_refit", partial(logistic, frozen, train, validation, refit=True)
        yield "default_refit", partial(default, [*train, *validation], pool)


@click.command(help=__doc__)
@click.argument("datasets", nargs=-1, required=True)
@click.option("--few-labels", "mode", flag_value="few_labels", default=True)
@click.option("--all-labels", "mode", flag_value="all_labels", help="Use the standard split.")
@click.option("--setfit", "mode", flag_value="setfit", help="One seed; needs the benchmarks extra.")
def main(datasets: tuple[str, ...], mode: str) -> None:
    for name in datasets:
        examples, runs = registry("dataset").get(name)().examples(), defaultdict(list)
        few = Proportional(460, 460) if name.startswith("ohsumed") else PerClass(20, 20)
        split = Standard() if mode == "all_labels" else few
        for seed in range(1 if mode == "setfit" else 5):
            parts = vars(split.partition(examples, "inductive", seed)).values()
            train, validation, pool, test = ([examples[row] for row in rows] for rows in parts)
            texts, truth = columns(test)
            for contestant, fit in contestants(mode, train, validation, pool):
                start = time.perf_counter()
                runs[contestant].append(score(truth, fit()(texts)))
                seconds, accuracy = time.perf_counter() - start, runs[contestant][-1].accuracy
                click.echo(f"{name}, seed {seed}, {contestant}: {accuracy:.2%} in {seconds:.0f} s")
        for contestant, scores in runs.items():
            by_seed = {key: [getattr(each, key) for each in scores] for key in ("accuracy", "f1")}
            figures = {
                "mean": {key: fmean(values) for key, values in by_seed.items()},
                "std": {key: stdev(values) if values[1:] else 0 for key, values in by_seed.items()},
                "by_seed": by_seed,
            }
            labels = "all_labels" if mode == "all_labels" else "few_labels"
            record("default_recipe", f"{name}/{labels}/{contestant}", figures)


if __name__ == "__main__":
    main()
