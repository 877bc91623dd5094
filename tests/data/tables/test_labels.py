import json
from pathlib import Path

import pytest

from graphtext import GraphtextError
from graphtext.data.tables import Options
from graphtext.data.tables.examples import Columns, open_examples
from graphtext.data.tables.labels import LabelRules

import toy


def read(labels, **rules):
    if isinstance(labels, str):
        Path("t.csv").write_text(labels)
    else:
        toy.write("t.csv", [("text", "label"), *((f"t{n}", x) for n, x in enumerate(labels))])
    with open_examples(Path("t.csv"), Options(), Columns(), LabelRules(**rules)) as (_, examples):
        return examples.labels


@pytest.mark.parametrize(
    "mark",
    [
        "?",
        "???",
        "TBD",
        "tbd.",
        "nan",
        "NaN",
        "NULL",
        "t.b.d.",
        "#NV",
        "<blank>",
        "<NA>",
        "-",
        "\u2014",
        ".",
        "\u200b",
        "[]",
    ],
)
def test_a_placeholder_is_no_label(mark):
    assert read(["a", mark, "b"]) == ["a", None, "b"]


@pytest.mark.parametrize(
    "labels",
    [
        ["+", "-"],
        ["+1", "-"],
        ["To Do", "Done"],
        ["Tier#1", "Tier#2"],
        ["++", "--", "0"],
        ["1.1", "1.10", "01", "1", "-1"],
        ["none", "other", "unknown"],
        ["None", "Low", "High"],
        ["C#", "#metoo", "Issue #4"],
        ["[b]skills", "[1] first"],
    ],
)
def test_these_are_classes(labels):
    assert read(labels) == labels


@pytest.mark.parametrize("mark", ["NA", "n/a", "None"])
def test_not_available_is_a_class_beside_blanks_and_otherwise_ambiguous(mark):
    assert read(["a", mark, ""]) == ["a", mark, None]
    with pytest.raises(GraphtextError, match=r"Row 3 .*--missing .*--labels-as-typed"):
        read(["a", mark])
    assert read(["a", mark], missing=[mark]) == ["a", None]
    assert read(["a", mark, "?"], as_typed=True) == ["a", mark, "?"]
    assert read(["a", mark], classes=["a", mark]) == ["a", mark]


def test_only_rs_bare_na_is_missing():
    lines = '"","text","n","label"\n"1","a ""b"", c",NA,"NA"\n"2","d",1e-3,NA\n"3","e",2,"x"\n'
    assert read(lines) == ["NA", None, "x"]
    with pytest.raises(GraphtextError, match="--missing"):
        read('text,label\n"a, b",NA\nc,x\n')


def test_spellings_of_one_class_are_merged():
    assert read(["1.0", "1.0", "1", "2.0"]) == ["1", "1", "1", "2.0"]
    assert read(["ta\u200bx", "ta\u200bx", "\ufefftax", "lo\xadan"]) == ["tax"] * 3 + ["loan"]


@pytest.mark.parametrize(
    "label",
    [
        "x#y",
        json.dumps({"choices": ["x", "y"]}),
        "['x' 'y']",
        "[1, 2]",
        "{x,y}",
        "a #b",
        "('x', 'y')",
        'c("x", "y")',
        '[{"taxonomy": [["x"]]}]',
    ],
)
def test_several_labels_are_never_a_new_class(label):
    with pytest.raises(GraphtextError, match=r"Row 4 .* has several labels"):
        read(["a", "b", label])


def test_an_exported_list_of_one_is_that_label():
    assert read(["a", '{"choices": ["a"]}', "['a']", '["a"]', "[1.10]"]) == [*"aaaa", "1.10"]
