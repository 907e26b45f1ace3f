from types import SimpleNamespace

import pytest

from lakebill.dbt import scratch
from lakebill.errors import LakebillError
from lakebill.settings import load_settings
from tests.dbt.projects import FUNCTION, URL, scratch_of, written

CUSTOM_SCHEMAS_AS_THEY_ARE = {
    "macros/names.sql": "{% macro generate_schema_name(name, node) %}"
    "{{ name or target.schema }}{% endmacro %}"
}


def test_a_scratch_table_is_not_put_in_the_folder_of_the_real_one(tmp_path):
    properties = {"location": "'s3://prod/orders'", "format": "'PARQUET'"}
    model = f"{{{{ config(properties={properties}, storage_uri='s3://prod/orders') }}}} select 1"

    config = scratch_of(tmp_path, {"models/a.sql": model}).parsed().nodes["model.shop.a"].config

    assert (config["properties"], config["storage_uri"]) == ({"format": "'PARQUET'"}, None)


def test_a_tests_failures_are_not_stored_over_the_real_ones(tmp_path):
    test = {"tests/odd.sql": "{{ config(store_failures=true, database='audit') }} select 1"}
    project = scratch_of(tmp_path, CUSTOM_SCHEMAS_AS_THEY_ARE | test)

    stored = project.parsed().nodes["test.shop.odd"]

    assert stored.schema == f"{project.schema}_dbt_test__audit"
    assert project.catalogs == {"lake", "audit"}


def test_a_function_that_would_replace_the_real_one_is_refused(tmp_path):
    settings = {"dbt_project.yml": "name: shop\nfunctions: {+schema: udfs}"}
    project = scratch_of(tmp_path, CUSTOM_SCHEMAS_AS_THEY_ARE | FUNCTION | settings)

    with pytest.raises(LakebillError, match=r"doubled would be built in lake\.udfs"):
        project.parse()


def test_the_targets_catalog_is_cleared_and_one_that_trino_lacks_is_not_asked(
    tmp_path, monkeypatch
):
    written(tmp_path, {"models/a.sql": "{{ config(database='missing') }} select 1"})
    answers = {"SHOW CATALOGS": [["lake"]]}
    dropped = []

    def run(sql):
        return dropped.append(sql) if "DROP" in sql else SimpleNamespace(rows=answers[sql])

    monkeypatch.setattr(scratch, "Trino", lambda _: SimpleNamespace(run=run))
    with scratch.scratch_project(load_settings(trino_url=URL), tmp_path, "gate") as project:
        project.parse()
        answers['SHOW SCHEMAS FROM "lake"'] = [["marts"], [project.schema]]

    assert dropped == [f'DROP SCHEMA "lake"."{project.schema}" CASCADE']
