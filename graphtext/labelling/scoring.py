"""A classifier's scores on a table's labelled rows."""

from typing import cast

from graphtext import progress
from graphtext.classifier import Classifier
from graphtext.data.chunks import chunks
from graphtext.errors import GraphtextError
from graphtext.labelling.chunks import read
from graphtext.labelling.examples import Examples, class_finder
from graphtext.tables.cells import folded
from graphtext.training.metrics import Evaluation, evaluate


def score_examples(classifier: Classifier, examples: Examples) -> Evaluation:
    """A label that the model does not know counts as a mistake."""
    pairs = [(t, label) for t, label in zip(examples.texts, examples.labels, strict=True) if label]
    if not pairs:
        raise GraphtextError("No row has both a text and a label, so there is nothing to score.")
    texts, labels = zip(*_unseen(classifier, pairs), strict=True)
    classes = [str(label) for label in classifier.classes_]
    known = set(map(folded, classes))
    if known.isdisjoint(map(folded, labels)):
        raise GraphtextError(
            f"No label in the file, such as {labels[0]!r}, is one of the model's classes, such as "
            f"{classes[0]!r}. Name the right column with --label."
        )
    if unknown := sorted({label for label in labels if folded(label) not in known}):
        progress.note(
            f"The model has no class for {', '.join(map(repr, unknown[:10]))}, "
            "so those rows count as wrong"
        )
    classes += unknown
    truth = cast(list[int], list(map(class_finder(classes), labels)))  # Each has a class now.
    predicted = [
        best
        for chunk in progress.track(list(chunks(texts, len)), "Labelling")
        for best in read(classifier, chunk).logits.argmax(dim=1).tolist()
    ]
    return evaluate(truth, predicted, classes)


def _unseen(classifier: Classifier, pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A model has been told the answers for the texts that it was trained on."""
    evidence = classifier.pipeline_.evidence
    new = [pair for pair in pairs if not (evidence and evidence.was_labelled(pair[0]))]
    if not new:
        raise GraphtextError(
            "The model was trained on all these labels, so its score on them would say nothing. "
            "Label other rows, or see the estimate in the model's report.html."
        )
    if seen := len(pairs) - len(new):
        progress.note(f"Left out {seen:,} of {len(pairs):,} rows, which the model was trained on")
    return new
