import os
from decimal import Decimal

import pytest

from lakebill import pricing
from lakebill.advice import Estate
from lakebill.advice.advising import advise_on
from tests import estate as small


class Advised(small.Estate):
    def open(self, workload=None, plan=None, *, masked=True, **flags):
        settings = self.settings(**flags)
        plan = pricing.load_plan(plan, settings.cost_dir) if isinstance(plan, str) else plan
        return Estate(settings, workload, plan, masked=masked)

    def advice(self, *rules, **options):
        return advise_on(self.open(**options), rules, min_saving=Decimal(0))

    def findings(self, *rules, **options):
        advice = self.advice(*rules, **options)
        assert not advice.not_run
        return advice.findings


@pytest.fixture
def estate(tmp_path, ledger, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("LAKEBILL")]:
        monkeypatch.delenv(name)
    return Advised(tmp_path, ledger)
