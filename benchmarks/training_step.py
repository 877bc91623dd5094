"""Whole training steps, from batch assembly to the update, beside the same model on stock layers.

python benchmarks/training_step.py misl_ohsumed misl_tagmynews textgsl_ohsumed textgsl_mr

Both sides take the same batches, and share the losses and the optimiser.
"""

from collections.abc import Callable
from dataclasses import replace

import click
import stock_layers  # noqa: F401
from record import record

from graphtext import Example
from graphtext.core.registry import registry
from graphtext.core.resources import memo
from graphtext.model.fitting import Trainer
from graphtext.model.recipe import FULL, BranchPlan, Cookbook, Recipe, Spec
from graphtext.studies.bench.timing import interleaved
from graphtext.training.gradient import Training

STEPS = 10  # in a round


def on_stock_layers(plan: BranchPlan) -> BranchPlan:
    changes = {}
    for key in ("stem", "fusion", "encoder", "readout"):
        spec = getattr(plan, key)
        if spec and (rival := registry(spec.part.kind).plugins.get(name := f"stock_{spec.name}")):
            changes[key] = Spec(name, rival, spec.options)
    branches = {name: on_stock_layers(each) for name, each in (plan.branches or {}).items()}
    return replace(plan, branches=branches, **changes)


def prepared(
    trainer: Trainer, train: list[Example], validation: list[Example], pool: list[Example]
) -> Training:
    """Build the graphs and the model, and stop before the first step."""
    labelled = [example.text for example in (*train, *validation)]
    corpus = trainer.fit_corpus(labelled, [example.text for example in pool])
    with memo.using(memo.Mode.STORE):
        given = trainer.prepare(corpus, train, validation)
        return Training(trainer.solver, given.model, given.objective, given.task)


def stepper(recipe: Recipe) -> Callable[[], None]:
    examples, trainer = recipe.data.dataset.build().examples(), Trainer(recipe, "cpu")
    parts = recipe.data.split.build().partition(examples, recipe.data.protocol, 0)
    train, validation, pool, _ = ([examples[row] for row in rows] for rows in vars(parts).values())
    training, draws = prepared(trainer, train, validation, pool), []

    def steps() -> None:
        for _ in range(STEPS):
            draws[:] = draws or training.sampler.epoch()
            training.step(draws.pop(), trainer.solver.lr)

    return steps


@click.command(help=__doc__)
@click.argument("recipes", nargs=-1, required=True)
def main(recipes: tuple[str, ...]) -> None:
    for name in recipes:
        ours = Cookbook(name).resolve()[FULL]
        stock = replace(ours, model=on_stock_layers(ours.model))
        seconds = interleaved({"ours": stepper(ours), "stock": stepper(stock)})
        figures = {
            "ms_per_step": {side: round(1000 * each / STEPS, 1) for side, each in seconds.items()},
            "speed_up": round(seconds["stock"] / seconds["ours"], 2),
        }
        record("training_step", name, figures)
        click.echo(f"{name}: {figures}")


if __name__ == "__main__":
    main()
