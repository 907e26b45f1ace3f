"""What a patched model's proof is given. tests/advice/pruning runs such proofs on Trino."""

import pytest

from lakebill.advice.sources import file_of_node, prove_patch
from lakebill.patching import Patch
from tests.estate import node

MODEL = "model.shop.visits"


@pytest.fixture
def given(estate, monkeypatch):
    """The schema and the patched project's files, for a model at this path."""

    def prove_model(settings, before, after, model, schema):
        files = (path for path in after.rglob("*.*") if "ledger" not in path.parts)
        return schema, {path.relative_to(after).as_posix(): path.read_text() for path in files}

    def given(path, **fields):
        estate.write(path, "select 1")
        estate.manifest(node(MODEL, original_file_path=path, **fields))
        estate.query()
        opened = estate.open()
        model = opened.project.nodes[MODEL]
        return prove_patch(opened, model, Patch.of(file_of_node(opened, model).edit(7, 8, "2")))

    monkeypatch.setattr("lakebill.prove.models.prove_model", prove_model)
    return given


@pytest.mark.parametrize(("built_in", "own"), [("prod_Marts", "Marts"), ("prod", None)])
def test_it_is_proved_in_the_targets_schema_without_the_models_own(given, built_in, own):
    schema, _ = given("models/visits.sql", schema=built_in, config={"schema": own})

    assert schema == "lake.prod"


def test_dbts_output_is_left_behind_and_a_folder_of_models_with_its_name_is_not(estate, given):
    estate.write("logs/dbt.log", "")

    _, files = given("models/logs/visits.sql")

    assert files == {"models/logs/visits.sql": "select 2"}
