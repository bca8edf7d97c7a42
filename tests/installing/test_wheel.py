"""The wheel holds every file, and an installed copy finds its own DAGs."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from zipfile import ZipFile

import pytest

from infra.wiring import DAGS

CHECKOUT = Path(__file__).parents[2]
FOLDERS = ("courselens", "pipeline_lib", "index", "dags", "plugins")


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """A copy, since a build leaves files behind."""
    tree = tmp_path_factory.mktemp("tree")
    for folder in FOLDERS:
        shutil.copytree(CHECKOUT / folder, tree / folder, ignore=shutil.ignore_patterns("__pycache__", ".DS_Store"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / file, tree)
    return tree


@pytest.fixture(scope="module")
def wheel(tree):
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tree, check=True, capture_output=True)
    return next(tree.glob("dist/*.whl"))


def test_every_file_is_in_the_wheel(tree, wheel):
    files = {path.relative_to(tree).as_posix() for top in FOLDERS for path in (tree / top).rglob("*") if path.is_file()}
    with ZipFile(wheel) as archive:
        held = {name.rpartition("share/courselens/")[2] for name in archive.namelist() if ".dist-info/" not in name}
    assert held == files and "plugins/.airflowignore" in held


def test_airflow_reads_the_dags_and_the_plugin_of_an_installed_copy(require, wheel, tmp_path):
    require("airflow")
    prefix = tmp_path.resolve() / "an environment"
    options = ["--no-deps", "--no-index", "--no-compile", "--ignore-installed", "--prefix", prefix]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, wheel], check=True, capture_output=True)
    look = (
        "import json; from airflow import plugins_manager; from airflow.dag_processing.dagbag import DagBag\n"
        "bag, plugins = DagBag(), [plugin['name'] for plugin in plugins_manager.get_plugin_info()]\n"
        "print(json.dumps([{name: dag.fileloc for name, dag in bag.dags.items()}, bag.import_errors, plugins]))"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")} | {
        "PYTHONPATH": sysconfig.get_path("purelib", vars={"base": prefix}),
        "AIRFLOW_HOME": str(tmp_path / "airflow"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "0",
    }
    shell = ["sh", "-c", 'eval "$("$0" -m courselens airflow)" && "$0" -c "$1"', sys.executable, look]
    printed = subprocess.run(shell, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    dags, errors, plugins = json.loads(printed.splitlines()[-1])
    assert dags == {name: str(prefix / f"share/courselens/dags/{name}.py") for name in DAGS}
    assert not errors and "courselens" in plugins
