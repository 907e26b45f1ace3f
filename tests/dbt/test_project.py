import pytest
from dbt.cli.flags import Flags
from dbt.cli.types import Command

from lakebill.dbt.project import Outcome
from tests.dbt.projects import project_of

MODEL = {"models/orders.sql": "select 1"}


def test_a_project_may_have_a_disabled_model(tmp_path):
    retired = {"models/retired.sql": "{{ config(enabled=false) }} select 1"}

    assert project_of(tmp_path, MODEL | retired).select() == {"model.shop.orders"}


def test_a_project_may_have_a_saved_query(tmp_path):
    query = {"models/queries.yml": "saved_queries: [{name: weekly, query_params: {metrics: []}}]"}

    project = project_of(tmp_path, MODEL | query)

    assert project.select() == {"model.shop.orders", "saved_query.shop.weekly"}


@pytest.mark.parametrize(("name", "value"), [("DBT_TARGET", "prod"), ("DBT_WRITE_JSON", "false")])
def test_a_ci_jobs_own_dbt_settings_do_not_stop_it(tmp_path, monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    assert list(project_of(tmp_path, MODEL).parse()) == ["model.shop.orders"]


def test_the_environment_cannot_make_each_run_full_or_empty(tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_FULL_REFRESH", "true")
    monkeypatch.setenv("DBT_ENGINE_EMPTY", "true")

    project_of(tmp_path, MODEL).parse()

    flags = Flags.from_dict(Command.RUN, {"profiles_dir": str(tmp_path)})
    assert (flags.FULL_REFRESH, flags.EMPTY) == (False, False)


@pytest.mark.parametrize(("status", "has_failed"), [("partial success", True), ("warn", False)])
def test_a_model_with_a_failed_batch_has_failed(status, has_failed):
    assert Outcome("model.shop.a", "a", status, "", None).has_failed == has_failed
