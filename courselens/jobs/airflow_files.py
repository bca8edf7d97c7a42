"""``airflow``: where this installation keeps the DAGs and the plugin."""

from dataclasses import dataclass
from importlib.metadata import files
from importlib.util import find_spec
from pathlib import Path

from courselens.errors import CourselensError

_PLUGIN = "plugins/courselens_plugin.py"


@dataclass(frozen=True, slots=True)
class AirflowFolders:
    """For Airflow's ``dags_folder`` and ``plugins_folder``."""

    dags: str
    plugins: str


def airflow_folders() -> AirflowFolders:
    """Find the folders of a checkout that is run in place, or else those that came in the wheel."""
    if find_spec("airflow") is None:
        raise CourselensError("the DAGs need Airflow in this environment: pip install 'courselens[airflow]'")
    installed = (Path(file.locate()) for file in files("courselens") or () if file.match(_PLUGIN))
    for plugin in (Path(__file__).parents[2] / _PLUGIN, *installed):
        if plugin.is_file():
            home = plugin.resolve().parents[1]
            return AirflowFolders(str(home / "dags"), str(home / "plugins"))
    raise CourselensError("this installation lacks the DAGs and the plugin: install Courselens again, with pip")
