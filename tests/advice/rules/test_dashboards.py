import pytest

from lakebill.advice.rules.ownerless_dashboard import ownerless_dashboard
from lakebill.advice.rules.unviewed_dashboard import unviewed_dashboard

DAY = 86_400


def refresh(estate, dashboard, days=range(20), card=None, **fields):
    label = f"dashboardID: {dashboard} cardID: {card or dashboard}"
    comment = f"-- Metabase:: userID: 1 queryType: MBQL queryHash: {'a' * 64} {label}"
    for day in days:
        estate.query(f"{comment}\nselect 1", at=day * DAY, gb=100, **fields)


def export(estate, *rows):
    lines = "\n".join(["id,name,owner,views", *rows])
    estate.write("cost/bi/metabase-dashboards.csv", lines)


def test_only_a_running_dashboard_with_no_views_is_unviewed(estate):
    export(estate, "1,Standup,ana,0", "2,Board,ana,1", "3,Uncounted,ana,", "4,Off,,0", "5,New,,0")
    for dashboard in (1, 2, 3):
        refresh(estate, dashboard, card=7)
    refresh(estate, 4, range(10))
    refresh(estate, 5, range(17, 20))

    [found] = estate.findings(unviewed_dashboard)

    assert (found.subject, found.owner) == ("dashboard Standup", "ana")
    assert float(found.monthly_saving) == pytest.approx(15)  # its own third of the card's runs


@pytest.mark.parametrize(("tags", "basis"), [([], "Measured"), (["simulated=true"], "Simulated")])
def test_simulated_queries_are_not_called_measured(estate, tags, basis):
    export(estate, "1,Standup,ana,0", "2,Board,ana,1")
    refresh(estate, 1, tags=tags)

    advice = estate.advice(unviewed_dashboard)

    assert advice.findings[0].evidence[0].startswith(f"{basis}: it ran 20 queries")
    assert any(note.startswith("Simulated: 20 of") for note in advice.notes) == bool(tags)


def test_counts_that_are_all_zero_are_not_believed(estate):
    export(estate, "1,Standup,ana,0", "2,Board,ana,0")
    refresh(estate, 1)

    assert "view counts" in estate.advice(unviewed_dashboard).not_run["unviewed_dashboard"]


def test_an_ownerless_dashboard_has_a_cost_but_no_saving_is_claimed(estate):
    export(estate, "1,Standup,,9", "2,Board,ana,9", "3,Claimed,,9")
    estate.write("cost/owners.toml", '[[owners]]\nteam = "web"\ndashboards = ["Claimed"]')
    for dashboard in (1, 2, 3):
        refresh(estate, dashboard)

    [found] = estate.findings(ownerless_dashboard)

    assert (found.subject, found.monthly_saving, found.monthly_cost) == (
        "dashboard Standup",
        None,
        15,
    )


def test_where_no_owner_is_recorded_no_dashboard_is_blamed(estate):
    refresh(estate, 1)

    assert "owners" in estate.advice(ownerless_dashboard).not_run["ownerless_dashboard"]
