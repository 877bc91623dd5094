import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphtext.model.recipe.dialect import read_yaml, write_yaml
from graphtext.model.recipe.problems import Problems, RecipeError

BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(25)
)


def read(content):
    problems = Problems()
    value = read_yaml(content, "own.yaml", problems)
    problems.raise_any("own.yaml")
    return value


def test_plain_values_read_as_people_mean_them():
    values = read("[3e-4, 1E3, .5, 010, no, on, 1:30, 2020-01-01, true, null, '7']")
    assert values == [0.0003, 1000.0, 0.5, 10, "no", "on", "1:30", "2020-01-01", True, None, "7"]


def test_anchors_merge_and_keys_are_names():
    assert read("1: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}") == {
        "1": {"x": 1, "y": 2},
        "b": {"x": 1, "y": 3},
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_from_windows(encoding):
    assert read("a: é\r\nb: 2\r\n".encode(encoding)) == {"a": "é", "b": 2}


@given(st.text("01e.-+no:~<", max_size=4) | st.floats(allow_nan=False, allow_infinity=False))
def test_what_is_written_reads_back(value):
    assert read(write_yaml({"key": value})) == {"key": value}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: {b: 1, b: 2}\na: 3", r"(?s)a: repeated on line 2.*a\.b: repeated on line 1"),
        ("# " + "x" * 300_000, "larger than 256 KiB"),
        ("[" * 100_000, "nested more than 32"),
        ("a: &a [*a]", "nested more than 32"),
        (BOMB, "more than 20,000 values"),
        ("a: !!python/object/apply:os.getcwd []", "has the tag"),
        ("a: !!bool maybe", "has the tag"),
        ("[a]: 1", "not a name"),
        ("a: 1\n\tb: 2", "line 2 is not valid YAML"),
        (b"a: \xe9x", "Save it as UTF-8"),
    ],
    ids=range(10),
)
def test_refusals(content, message):
    with pytest.raises(RecipeError, match=message):
        read(content)
