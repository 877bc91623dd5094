"""The papers' studies on one recipe's data. Run it again to resume.

python benchmarks/studies.py misl_ohsumed --study views --study losses --study fusions --jobs 2

It runs what `graphtext run` would, and keeps each seed's scores in results/studies.json.
"""

import click
from record import SCRATCH, record

from graphtext.experiment import Experiment
from graphtext.recipe import Cookbook
from graphtext.workers import choose_pool


@click.command(help=__doc__)
@click.argument("recipe")
@click.option("--study", "studies", multiple=True, metavar="NAME")
@click.option("--variant", "variants", multiple=True, metavar="NAME")
@click.option("--seeds", type=int)
@click.option("--jobs", type=int)
def main(
    recipe: str, studies: tuple[str, ...], variants: tuple[str, ...], seeds: int, jobs: int
) -> None:
    book = Cookbook(recipe, [f"seeds={seeds}"] if seeds else [])
    experiment = Experiment(book, [*(v for name in studies for v in book.study(name)), *variants])
    folder = experiment.folder(SCRATCH / "studies" / recipe)
    for name, variant in experiment.run(folder, choose_pool(jobs, None)).items():
        figures = {
            "protocol": variant.protocol,
            "accuracy_by_seed": [run.accuracy for run in variant.runs],
            "f1_by_seed": [run.f1 for run in variant.runs],
            "validation_accuracy_by_seed": [run.best.validation_accuracy for run in variant.runs],
            "learned": variant.learned,
            "failures": variant.failures,
        }
        record("studies", f"{recipe}/{name}", figures)


if __name__ == "__main__":
    main()
