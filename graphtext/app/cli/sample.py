import csv
from collections import Counter
from pathlib import Path
from random import Random

import click

from graphtext.core.errors import GraphtextError

LABELS = 12  # in each class


@click.command()
@click.argument("file", type=Path)
def sample(file: Path) -> None:
    """Write a CSV FILE of policy sentences to practise on, a fifth of them labelled.

    They are synthetic and model-labelled. The column `answer` has every row's label.
    """
    from graphtext.data.named import PolicySample

    if file.suffix.lower() != ".csv" or file.exists():
        raise GraphtextError(f"Give the name of a new .csv file, which {file} is not.")
    examples, seen = list(PolicySample().load()), Counter[str]()
    with file.open("x", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["text", "label", "answer"])
        for each in Random(0).sample(examples, len(examples)):
            seen[each.label] += 1
            writer.writerow([each.text, each.label * (seen[each.label] <= LABELS), each.label])
