import pytest

from lakebill.patching import SqlTemplate, TextFile


@pytest.fixture
def saved(tmp_path):
    def save(text, name="model.sql"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return TextFile.read(path)

    return save


@pytest.fixture
def template(saved):
    return lambda text: SqlTemplate(saved(text))
