"""TF-IDF with a linear SVM, on a recipe's own splits. N-grams and C are chosen on validation.

python benchmarks/tfidf_svm.py textgsl_r8 textgsl_mr
"""

from collections.abc import Iterator, Sequence
from statistics import fmean, stdev

import click
from record import record
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

from graphtext import Example
from graphtext.model.recipe import FULL, Cookbook


def columns(rows: Sequence[Example]) -> tuple[list[str], list[str]]:
    return [row.text for row in rows], [row.label for row in rows]


def tuned(train: Sequence[Example], validation: Sequence[Example]) -> Pipeline:
    def candidates() -> Iterator[tuple[float, Pipeline]]:
        for longest in (1, 2):
            tfidf = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, longest), min_df=longest)
            x, held_out = tfidf.fit_transform(texts), tfidf.transform(held_out_texts)
            for c in (0.3, 1, 3):
                svm = LinearSVC(C=c, random_state=0).fit(x, labels)
                yield svm.score(held_out, held_out_labels), make_pipeline(tfidf, svm)

    (texts, labels), (held_out_texts, held_out_labels) = columns(train), columns(validation)
    return max(candidates(), key=lambda candidate: candidate[0])[1]


@click.command(help=__doc__)
@click.argument("recipes", nargs=-1, required=True)
def main(recipes: tuple[str, ...]) -> None:
    for name in recipes:
        recipe, accuracies = Cookbook(name).resolve()[FULL], []
        assert recipe.data
        examples, split = recipe.data.dataset.build().examples(), recipe.data.split.build()
        for seed in range(recipe.seeds):
            parts = split.partition(examples, recipe.data.protocol, seed)
            train, validation, test = (
                [examples[row] for row in rows]
                for rows in (parts.train, parts.validation, parts.test)
            )
            accuracies.append(tuned(train, validation).score(*columns(test)))
        figures = {
            "mean": {"accuracy": fmean(accuracies)},
            "std": {"accuracy": stdev(accuracies) if recipe.seeds > 1 else 0},
            "accuracy_by_seed": accuracies,
        }
        record("accuracy", f"{name}/tfidf_svm", figures)
        click.echo(f"{name}: {fmean(accuracies):.2%}")


if __name__ == "__main__":
    main()
