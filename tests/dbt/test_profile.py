import json
import os

import pytest

from lakebill.dbt.profile import write_profile
from lakebill.errors import LakebillError
from lakebill.settings import load_settings

URL = "https://ci@localhost/lake"


@pytest.mark.parametrize(
    ("setting", "method", "key"),
    [("trino_password", "ldap", "password"), ("trino_jwt", "jwt", "jwt_token")],
)
def test_a_secret_reaches_dbt_and_not_the_disk(tmp_path, monkeypatch, setting, method, key):
    monkeypatch.setenv("DBT_ENV_SECRET_TRINO", "")

    write_profile(load_settings(trino_url=URL, **{setting: "hunter2"}), tmp_path, "scratch", "ci")

    text = (tmp_path / "profiles.yml").read_text()
    output = json.loads(text)["lakebill"]["outputs"]["ci"]
    assert (output["method"], output[key]) == (method, "{{ env_var('DBT_ENV_SECRET_TRINO') }}")
    assert os.environ["DBT_ENV_SECRET_TRINO"] == "hunter2"
    assert "hunter2" not in text


def test_a_url_with_no_catalog_is_refused(tmp_path):
    with pytest.raises(LakebillError, match="needs a catalog"):
        write_profile(load_settings(trino_url="http://ci@localhost"), tmp_path, "scratch", "ci")
