from lakebill.dbt.project import Project
from lakebill.dbt.scratch import ScratchProject
from lakebill.settings import load_settings


def test_a_project_may_have_a_disabled_model(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop")
    (tmp_path / "models").mkdir()
    (tmp_path / "models/kept.sql").write_text("select 1")
    (tmp_path / "models/retired.sql").write_text("{{ config(enabled=false) }} select 1")
    settings = load_settings(trino_url="http://me@127.0.0.1:18080/lake")

    project = Project(settings, tmp_path, "shop", work_dir=tmp_path / "work")

    assert project.select() == {"model.shop.kept"}


def test_a_project_may_have_a_saved_query(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop")
    (tmp_path / "models").mkdir()
    (tmp_path / "models/orders.sql").write_text("select 1")
    (tmp_path / "models/queries.yml").write_text(
        "saved_queries: [{name: weekly, query_params: {metrics: []}}]"
    )
    settings = load_settings(trino_url="http://me@127.0.0.1:18080/lake")

    project = Project(settings, tmp_path, "shop", work_dir=tmp_path / "work")

    assert project.select() == {"model.shop.orders", "saved_query.shop.weekly"}


def test_a_scratch_table_is_not_put_in_the_folder_of_the_real_one(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop")
    (tmp_path / "models").mkdir()
    properties = {"location": "'s3://prod/orders'", "format": "'PARQUET'"}
    (tmp_path / "models/a.sql").write_text(f"{{{{ config(properties={properties}) }}}} select 1")
    settings = load_settings(trino_url="http://me@127.0.0.1:18080/lake")

    project = ScratchProject(settings, tmp_path, "gate", tmp_path / "work", "ci")

    assert project.parsed().nodes["model.shop.a"].config["properties"] == {"format": "'PARQUET'"}
