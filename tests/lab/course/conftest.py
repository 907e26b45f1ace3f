import pytest

from lakebill.lab.bench import open_lab
from lakebill.lab.course import schemas
from tests.lab.runner import ROOT, new_lab


@pytest.fixture(scope="package")
def small_lab(running_stack, tmp_path_factory):
    """The lab that the other tests share, left as it was found. Gives the work folder."""
    work_dir = tmp_path_factory.mktemp("work")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        patch.setenv("LAKEBILL_LAB__WORK_DIR", str(work_dir))
        yield work_dir
        with open_lab() as lab:
            schemas.drop_all(lab)


@pytest.fixture(scope="package")
def default_lab(tmp_path_factory):
    """An empty lab of the default size. Gives the work folder."""
    with new_lab(tmp_path_factory.mktemp("course")) as lab, pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        for name, value in lab.variables.items():
            patch.setenv(name, value)
        yield ROOT / lab.variables["LAKEBILL_LAB__WORK_DIR"]
