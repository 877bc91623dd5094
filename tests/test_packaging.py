import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.dgl
@pytest.mark.usefixtures("english")
def test_a_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    python, site = sys.executable, tmp_path / "site"
    subprocess.run([python, "-m", "build", "--outdir", "dist", ROOT], check=True)
    (wheel,) = Path("dist").glob("*.whl")
    subprocess.run(
        [python, "-m", "pip", "install", "--no-deps", "--target", site, wheel], check=True
    )
    script = (
        "import graphtext.app.cli; from graphtext.model.recipe import bundled_recipes;"
        f"assert bundled_recipes()['misl_demo'].is_relative_to({str(site)!r});"
        "graphtext.app.cli.main(['run', 'misl_demo', '--seeds=1', '--set=solver.epochs=40'])"
    )
    path = os.pathsep.join([str(site), os.environ.get("PYTHONPATH", "")])
    subprocess.run([python, "-c", script], env=os.environ | {"PYTHONPATH": path}, check=True)
    (run,) = json.loads(Path("runs/misl_demo/results.json").read_text())["variants"]["full"]["runs"]
    assert run["accuracy"] > 3 * run["majority_accuracy"]


def test_make_says_how_to_get_a_supported_python():
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, name)
    result = subprocess.run(["make", "demo", "PYTHON=false"], capture_output=True, text=True)
    assert result.returncode != 0
    assert "needs Python 3.11 or 3.12" in result.stdout
    assert not Path(".venv").exists()
