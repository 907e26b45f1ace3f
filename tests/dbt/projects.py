"""Small dbt projects to parse and list, which needs no server."""

from lakebill.dbt.project import Project
from lakebill.dbt.scratch import ScratchProject
from lakebill.settings import load_settings

URL = "http://me@127.0.0.1:18080/lake"
FUNCTION = {
    "functions/doubled.sql": "x * 2",
    "functions/doubled.yml": """functions:
      - {name: doubled, arguments: [{name: x, data_type: int}], returns: {data_type: int}}""",
}


def written(folder, files):
    for path, text in ({"dbt_project.yml": "name: shop"} | files).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def project_of(folder, files):
    settings = load_settings(trino_url=URL)
    return Project(settings, written(folder, files), "shop", work_dir=folder / "target")


def scratch_of(folder, files):
    settings = load_settings(trino_url=URL)
    return ScratchProject(settings, written(folder, files), "gate", folder / "target", "ci")
