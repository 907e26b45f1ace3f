import os
from contextlib import contextmanager
from decimal import Decimal

import pytest

from lakebill import pricing
from lakebill.advice import Estate
from lakebill.advice.advising import advise_on
from lakebill.ledger import Ledger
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


@contextmanager
def advised(folder):
    """Away from any lab's settings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in [name for name in os.environ if name.startswith("LAKEBILL")]:
            patch.delenv(name)
        yield Advised(folder, Ledger(folder / "ledger"))


@pytest.fixture
def estate(tmp_path):
    with advised(tmp_path) as made:
        yield made
