import pytest

from graphtext import Example, GraphtextError
from graphtext.data.labels import ClassFinder, point_out_slips


def point_out(labels, texts=None):
    point_out_slips(
        list(map(Example, texts or map(str, range(99)), labels)), range(2, 2 + len(labels))
    )


@pytest.mark.parametrize(
    "pair",
    [
        ("health", "helth"),
        ("health", "haelth"),
        ("energy", "energy."),
        ("sci-tech", "sci tech"),
        ("01", "1"),
    ],
)
def test_near_identical_names_are_pointed_out(pair, caplog):
    point_out(pair * 2)
    assert f"nearly the same name, so check them: {pair[0]!r} (row 2 and 1 more) and" in caplog.text


def test_names_that_differ_on_purpose_are_not(caplog):
    names = "group a,group b,C01,C02,1.1,1.10,import,export,C,C++,relevant,irrelevant,+,-,1,-1"
    point_out(names.split(",") * 2)
    assert not caplog.text


def test_one_text_with_two_labels_is_pointed_out(caplog):
    point_out("abab", ["tax", "loan", "levy", "tax"])
    assert "different labels: row 2 is 'a' and row 5 is 'b'" in caplog.text


def test_a_number_finds_its_code_unless_two_have_its_value():
    find = ClassFinder(["007", "1.1", "1.10", "2"])
    assert [find(label) for label in (7, "7", "1.10", 2.0, "2.0", 3)] == [0, None, 2, 3, 3, None]
    with pytest.raises(GraphtextError, match="several classes"):
        find(1.1)
