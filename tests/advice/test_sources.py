"""What a patched model's proof is given. tests/advice/pruning runs such proofs on Trino."""

import pytest

from lakebill.advice.sources import file_of_node, prove_patch
from lakebill.dbt.project import Project
from lakebill.errors import LakebillError
from lakebill.patching import NoSafePatchError, Patch
from lakebill.settings import load_settings
from tests.dbt.projects import URL, written
from tests.estate import node

MODEL = "model.shop.visits.v2"
PATH = "models/logs/visits.sql"


@pytest.fixture
def given(estate, monkeypatch):
    """The patched project's folder is gone afterwards, so `look` is called in the proof's place."""

    def given(look, *others, path=PATH, **fields):
        def prove_model(settings, before, after, model, schema):
            return look(after=after, model=model, schema=schema)

        monkeypatch.setattr("lakebill.prove.models.prove_model", prove_model)
        estate.write(PATH, "select 1")
        estate.manifest(node(MODEL, original_file_path=path, **fields), *others)
        estate.query()
        opened = estate.open()
        model = opened.project.nodes[MODEL]
        return prove_patch(opened, model, Patch.of(file_of_node(opened, model).edit(7, 8, "2")))

    return given


@pytest.mark.parametrize(("built_in", "own"), [("prod_Marts", "Marts"), ("prod", None)])
def test_it_is_proved_in_the_targets_schema_without_the_models_own(given, built_in, own):
    assert given(dict, schema=built_in, config={"schema": own})["schema"] == "lake.prod"


def test_another_model_shows_the_target_when_this_one_names_its_own_place(given):
    place = {"database": "gold", "schema": "marts"}

    found = given(dict, node("model.shop.staged", schema="prod"), config=place, **place)

    assert found["schema"] == "lake.prod"


def test_a_version_of_a_model_is_named_in_full(given):
    assert given(dict)["model"] == MODEL


def test_dbt_reads_the_copy_as_it_reads_the_project_but_for_the_patch(
    estate, given, tmp_path_factory
):
    files = {
        ".dbtignore": "draft.sql",
        "models/draft.sql": "{{ broken",
        "models/staging/events.sql": "select 0",
        "seeds/rates.csv": "n\n1\n",
    }
    written(estate.folder, files)
    (estate.folder / "loop").symlink_to(estate.folder)  # as a package that holds its project does

    def parsed(after, **_):
        work_dir = tmp_path_factory.mktemp("work")
        project = Project(load_settings(trino_url=URL), after, "shop", work_dir=work_dir)
        return {one.name: one.raw_code for one in project.parse().values()}

    assert given(parsed) == {"visits": "select 2", "events": "select 0", "rates": ""}
    assert (estate.folder / PATH).read_text() == "select 1"


def test_a_model_outside_the_projects_folder_is_not_proved(given, tmp_path_factory):
    shared = written(tmp_path_factory.mktemp("shared"), {"visits.sql": "select 1"})

    with pytest.raises(LakebillError, match=r"visits\.sql is outside"):
        given(dict, path=f"../{shared.name}/visits.sql")


def test_a_packages_model_is_not_taken_for_the_projects_file_at_the_same_path(estate):
    estate.write(PATH, "select 1")
    nodes = [node("model.web.visits", package_name="web", original_file_path=PATH)]
    manifest = {"metadata": {"project_name": "shop"}, "nodes": dict(nodes), "sources": {}}
    estate.write("target/manifest.json", manifest)
    estate.query()
    opened = estate.open()

    with pytest.raises(NoSafePatchError, match="is in the package web"):
        file_of_node(opened, opened.project.nodes["model.web.visits"])
