"""Chapter 11 asks for a team on every tile."""

from contextlib import chdir
from inspect import getmodule
from types import SimpleNamespace

import pytest

from lakebill.lab.course.chapter import find_chapter
from tests.estate import estate  # noqa: F401
from tests.lab.runner import ROOT

with chdir(ROOT):
    CHECK = getmodule(find_chapter(11).program("check"))


@pytest.mark.parametrize("plan", ["athena", "cluster"])
def test_only_a_labelled_view_has_a_team_whatever_the_plan(estate, plan):  # noqa: F811
    texts = {"labelled": "/* tile=clicks team=web */ select 1", "bare": "select 1"}
    views = {name: SimpleNamespace(run_id=estate.run(name)) for name in texts}
    for name, view in views.items():
        estate.query(texts[name], run_id=view.run_id)
    desk = SimpleNamespace(lab=SimpleNamespace(settings=estate.settings(plan=plan)))

    assert [CHECK.has_team(desk, view) for view in views.values()] == [True, False]
