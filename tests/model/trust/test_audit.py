from random import Random

from graphtext.model.trust.audit import Audit

TEXTS = [f"text {n}" for n in range(2000)]


def test_labels_that_were_not_drawn_make_no_audit():
    for seed in range(30):
        assert not Audit.of(TEXTS, set(Random(seed).sample(TEXTS, 20 * seed))).answered


def test_drawn_rows_are_found_again_after_sorting_and_with_some_skipped():
    labelled = set(TEXTS[:100])
    drawn = Audit.of(TEXTS, labelled).to_draw[:40]
    answered = set(drawn) - set(drawn[3:30:9])
    audit = Audit.of(["", *TEXTS[::-1]], labelled | answered)
    assert answered <= audit.answered
    assert len(audit.answered) <= len(answered) + 6  # Earlier labels may fall among the drawn.
    assert not set(drawn) & set(audit.to_draw)


def test_labelling_the_most_repeated_texts_is_no_audit():
    repeats = [text for n, text in enumerate(TEXTS[:45]) for _ in range(2000 // (n + 1))]
    assert not Audit.of([*TEXTS, *repeats], set(TEXTS[:45])).answered


def test_a_text_with_many_copies_is_drawn_sooner():
    assert "common" in Audit.of([*TEXTS, *["common"] * 1000], set()).to_draw[:15]
