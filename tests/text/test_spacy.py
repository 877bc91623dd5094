import pytest

from graphtext import GraphtextError
from graphtext.text.annotators import SpacyAnnotator
from graphtext.text.vectors import SpacyVectors, unit_rows

TEXT = "The new  grants help\nsmall firms in Lisbon."


def test_annotation_has_the_layers_that_are_asked_for(english):
    annotator = SpacyAnnotator()
    full, empty = annotator.annotate([TEXT, ""], {"tags", "mentions"})
    assert full.content_words == ["new", "grants", "help", "small", "firms", "lisbon"]
    assert full.tags == ("DT", "JJ", "NNS", "VBP", "JJ", "NNS", "IN", "NNP", ".")
    assert set(full.mentions) == {"new grants", "small firms", "lisbon"}
    assert empty.words == ()
    (tagged,), (bare,) = annotator.annotate([TEXT], {"tags"}), annotator.annotate([TEXT], set())
    assert (tagged.tags, tagged.mentions) == (full.tags, ())
    assert (bare.words, bare.tags) == (full.words, ())
    with pytest.raises(GraphtextError, match="limit is 1,000,000"):
        annotator.annotate(["word " * 200_001], set())


def test_word_vectors_carry_meaning(english):
    loan, credit, zebra, unknown = unit_rows(
        SpacyVectors().look_up(["loan", "credit", "zebra", "qzxqzx"])
    )
    assert loan @ credit > 0.5 > loan @ zebra
    assert not unknown.any()


def test_a_pipeline_without_vectors_is_explained(tmp_path):
    import spacy

    spacy.blank("de").to_disk(tmp_path / "own")
    assert SpacyAnnotator("own").annotate(["Die Steuer"], set())[0].content_words == ["steuer"]
    with pytest.raises(GraphtextError, match="own has no word vectors"):
        SpacyVectors("own").look_up(["steuer"])
