"""What the gate asks dbt to build, as `dbt ls` reads it."""

from lakebill.gate.project import _scope
from tests.dbt.projects import FUNCTION, project_of


def test_a_default_selector_leaves_nothing_unbuilt(tmp_path):
    files = {
        "selectors.yml": "selectors: [{name: daily, default: true, definition: 'fqn:orders'}]",
        "models/orders.sql": "select 1",
        "models/weekly.sql": "select 1",
        "models/raw.yml": """sources:
          - {name: raw, tables: [{name: events, columns: [{name: id, data_tests: [unique]}]}]}""",
    }
    project = project_of(tmp_path, files | FUNCTION)

    built = project.select(*_scope(project.parse(), None))

    names = {node_id.split(".")[2] for node_id in built}
    assert names == {"orders", "weekly", "doubled", "source_unique_raw_events_id"}


def test_a_folders_name_is_not_read_as_a_selector(tmp_path):
    files = {"models/sales, tax [old]/orders.sql": "select 1", "models/other.sql": "select 1"}
    project = project_of(tmp_path, files)

    assert project.select(*_scope(project.parse(), {"model orders"})) == {"model.shop.orders"}
