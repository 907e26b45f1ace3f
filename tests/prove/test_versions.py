"""Which changes upstream a proof notices. One that it missed would be proved `same` untried."""

import pytest

from lakebill.prove.result import UnprovableError
from lakebill.prove.versions import Version
from tests.dbt.projects import FUNCTION, project_of

STAGED = "models/staged.sql"
MACRO = "{% macro floor_cents() %}CHANGE{% endmacro %}"
MICROBATCH = """{{ config(materialized='incremental', incremental_strategy='microbatch',
    event_time='at', batch_size='day', begin='202CHANGE-01-01') }} select 1"""


@pytest.fixture
def built_first(tmp_path):
    """For `daily`, when each CHANGE in these files goes from 1 to 2."""

    def version(side, files, value):
        files = {"models/daily.sql": "select * from {{ ref('staged') }}"} | files
        texts = {path: text.replace("CHANGE", value) for path, text in files.items()}
        return Version(side, project_of(tmp_path / side, texts), "daily", {})

    def built_first(files):
        after = version("after", files, "2")
        after.find_changes(version("before", files, "1"))
        return after.upstream_ids

    return built_first


@pytest.mark.parametrize(
    "files",
    [
        {STAGED: "select {{ var('floor') }}", "vars.yml": "vars: {floor: CHANGE}"},
        {
            STAGED: "select {% if execute %}{{ floor_cents() }}{% endif %}",
            "macros/floor.sql": MACRO,
        },
        {
            STAGED: "select {{ config.get('meta') }}",
            "dbt_project.yml": "name: shop\nmodels: {+meta: {floor: CHANGE}}",
        },
        {
            STAGED: "select * from {{ ref('stores') }}",
            "models/stores_v1.sql": "select 1",
            "models/stores_v2.sql": "select 2",
            "models/stores.yml": """models:
              - {name: stores, latest_version: CHANGE, versions: [{v: 1}, {v: 2}]}""",
        },
    ],
    ids=["vars.yml", "a macro that parsing skips", "its own config", "the latest version"],
)
def test_a_model_whose_file_is_the_same_is_changed_by(built_first, files):
    assert built_first(files) == ["model.shop.staged"]


def test_a_new_owner_changes_no_rows(built_first):
    settings = "name: shop\nmodels: {+meta: {owner: teamCHANGE}}"

    assert built_first({STAGED: "select concat('a', 'b')", "dbt_project.yml": settings}) == []


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"seeds/staged.csv": "n\n" + "CHANGE\n" * 600_000}, "seed.shop.staged differs"),
        (
            {
                "seeds/staged.csv": "n\n1.25\n",
                "dbt_project.yml": "name: shop\nseeds: {+column_types: {n: 'decimal(9,CHANGE)'}}",
            },
            "seed.shop.staged differs",
        ),
        (
            FUNCTION
            | {STAGED: "select {{ function('doubled') }}(1)", "functions/doubled.sql": "CHANGE"},
            "function.shop.doubled differs",
        ),
        ({"models/daily.sql": MICROBATCH}, "differ in their microbatches"),
    ],
    ids=["a large seed", "a seed's types", "a function", "the first batch"],
)
def test_a_change_that_no_run_would_try_is_unproven(built_first, files, reason):
    with pytest.raises(UnprovableError, match=reason):
        built_first(files)
