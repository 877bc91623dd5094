"""Test scores of bundled recipes, over the seeds that each names. Run it again to resume.

python benchmarks/accuracy.py misl_ohsumed misl_snippets --variant full --variant inductive
"""

import click
from record import SCRATCH, record

from graphtext.experiment import Experiment, Variant
from graphtext.recipe import FULL, Cookbook
from graphtext.report import scores


def summary(variant: Variant) -> dict[str, object]:
    assert variant.mean
    assert variant.std
    return {
        "protocol": variant.protocol,
        "mean": dict(variant.mean),
        "std": dict(variant.std),
        "accuracy_by_seed": [run.accuracy for run in variant.runs],
        "best_epoch_by_seed": [run.best.epoch for run in variant.runs],
        "learned": variant.learned,
        "resources": variant.provenance.resources,
    }


@click.command(help=__doc__)
@click.argument("recipes", nargs=-1, required=True)
@click.option("--variant", "variants", multiple=True, default=[FULL], metavar="NAME")
def main(recipes: tuple[str, ...], variants: tuple[str, ...]) -> None:
    for recipe in recipes:
        experiment = Experiment(Cookbook(recipe), variants)
        results = experiment.run(experiment.folder(SCRATCH / recipe))
        for name, variant in results.items():
            record("accuracy", f"{recipe}/{name}", summary(variant))
        scores.comparison(results).show()


if __name__ == "__main__":
    main()
