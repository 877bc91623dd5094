import sys

import pytest

import graphtext
from graphtext import GraphtextError, plugins
from graphtext.registry import REGISTRIES, registry


def test_a_duplicate_name_is_an_error_that_names_the_owner():
    with pytest.raises(GraphtextError, match=r"'gcn' already belongs to graphtext\.nn\.gcn\.GCN"):
        graphtext.register("encoder", "gcn")(type("Mine", (graphtext.Encoder,), {}))


def test_an_unknown_name_lists_the_valid_ones_and_the_nearest():
    with pytest.raises(GraphtextError, match=r"Did you mean 'concat'\? Valid: average, .*weighted"):
        registry("fusion").get("concatenate")


def test_an_unknown_kind_is_an_error():
    with pytest.raises(GraphtextError, match="Did you mean 'encoder'"):
        graphtext.register("encoders", "mine")(graphtext.Encoder)


def test_a_part_must_be_of_its_kind():
    with pytest.raises(GraphtextError, match=r"derive from graphtext\.Loss"):
        graphtext.register("loss", "mine")(graphtext.Encoder)


@pytest.mark.parametrize("kind", REGISTRIES)
def test_each_kind_has_a_public_base_class(kind):
    assert getattr(graphtext, kind.capitalize()).kind == kind


def test_entry_points_load_and_a_broken_one_is_only_named(tmp_path, monkeypatch, capsys):
    (tmp_path / "good_plugin.py").write_text(
        "import graphtext\n"
        "@graphtext.register('fusion', 'installed')\n"
        "class Installed(graphtext.Fusion): ..."
    )
    info = tmp_path / "example-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: example\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[graphtext.plugins]\nbad = absent\ngood = good_plugin")
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    plugins.loading._load_installed.cache_clear()
    plugins.load_parts()
    assert registry("fusion").parts.pop("installed").__name__ == "Installed"
    assert "plugin bad did not load" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["absent.py", "absent.module", "broken.py"])
def test_a_named_plugin_that_fails_is_an_error(tmp_path, name):
    (tmp_path / "broken.py").write_text("1 / 0")
    with pytest.raises(GraphtextError, match=f"plugin {name} did not load"):
        plugins.load_parts([name])
