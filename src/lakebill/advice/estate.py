"""What rules read. Each part is loaded when a rule first asks for it, and once."""

from collections import Counter, defaultdict
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from lakebill import pricing
from lakebill.advice.project import Project
from lakebill.advice.shapes import Shape, read_shapes
from lakebill.advice.workload import Workload
from lakebill.attribution import Sources
from lakebill.dbt import Node
from lakebill.errors import LakebillError
from lakebill.ledger import Selection
from lakebill.pricing.bill import charge, total_cost, unit_prices
from lakebill.pricing.prices import Sku
from lakebill.pricing.stored import Holding, Inventory, meter_storage
from lakebill.pricing.workload import Period, missed_queries
from lakebill.settings import Settings
from lakebill.sqltext import mask_emails, mask_sql

if TYPE_CHECKING:
    from lakebill.estimate import Estimator
    from lakebill.estimate.tables import Catalogs, TableFiles

Shared = TypeVar("Shared")
Part = Literal["project", "catalogs", "estimator"]


class MissingInputError(LakebillError):
    """A rule lacks what it needs. It is listed as not run, with this as the reason."""


class Estate:
    def __init__(
        self,
        settings: Settings,
        workload: Selection | pricing.Month | None = None,
        plan: pricing.Plan | None = None,
        *,
        masked: bool = True,
    ) -> None:
        self.settings, self.masked = settings, masked
        self.workload = Workload(settings, workload or Selection(), plan)
        self.db, self.fetch, self.plan = self.workload.db, self.workload.fetch, self.workload.plan
        self.scale = self.workload.month.scale if self.workload.month else Decimal(1)
        self.notes: list[str] = []  # a rule may add what it had to pass over
        self._shared: dict[object, Any] = {}
        self._tables: dict[str, TableFiles | None] = {}
        self._open_catalogs: set[str] = set()

    def shared(self, make: "Callable[[Estate], Shared]") -> Shared:
        """`make(estate)`, computed once for all the rules that ask."""
        if make not in self._shared:
            self._shared[make] = make(self)
        made: Shared = self._shared[make]
        return made

    def require(self, part: Part) -> None:
        """Without it, the rule that asks is listed as not run."""
        getattr(self, part)

    def has(self, part: Part) -> bool:
        try:
            self.require(part)
        except MissingInputError:
            return False
        return True

    # The queries

    @cached_property
    def shapes(self) -> list[Shape]:
        """Costliest first."""
        return read_shapes(self.workload)

    @cached_property
    def shapes_by_id(self) -> dict[int, Shape]:
        return {shape.id: shape for shape in self.shapes}

    @cached_property
    def readers(self) -> dict[str, list[Shape]]:
        """By table, the shapes that scanned it."""
        return self._grouped(lambda shape: list(shape.reads))

    @cached_property
    def writers(self) -> dict[str, list[Shape]]:
        return self._grouped(lambda shape: [shape.output_table])

    @cached_property
    def spenders(self) -> dict[str, list[Shape]]:
        """By `spender_id`, which is a dbt node's id."""
        return self._grouped(lambda shape: [shape.spender_id])

    def shown(self, text: str) -> str:
        return mask_emails(text) if self.masked else text

    def shown_sql(self, sql: str, source: str = "trino") -> str:
        return mask_sql(sql, source) if self.masked else " ".join(sql.split())

    def require_days(self, days: int) -> None:
        """For rules that conclude from what did not happen, or from when things did."""
        if self.workload.month:
            raise MissingInputError("it needs observed history, and this month is projected")
        if (seen := self.workload.recorded_days) < days:
            raise MissingInputError(f"it needs {days} days of history, and the period has {seen}")

    def require_every_query(self) -> None:
        if missed := missed_queries(self.db, self.workload.selection):
            raise MissingInputError(f"it needs every query, and polling missed {missed}")

    # dbt

    @property
    def project(self) -> Project:
        return _or_missing(self._project)

    def node_of(self, shape: Shape) -> Node | None:
        return self.project.nodes.get(shape.spender_id or "") if self.has("project") else None

    def node_of_table(self, table: str) -> Node | None:
        return self.project.by_table.get(table) if self.has("project") else None

    # Iceberg and Trino

    @property
    def catalogs(self) -> "Catalogs":
        return _or_missing(self._catalogs)

    @property
    def estimator(self) -> "Estimator":
        return _or_missing(self._estimator)

    def table(self, name: str) -> "TableFiles | None":
        """The current snapshot of catalog.schema.table. None if the catalog does not have it."""
        from lakebill.estimate.tables import NotModelledError

        catalogs = self.catalogs
        if name not in self._tables:
            catalog, *identifier = name.split(".")
            self._tables[name] = None
            if catalog in self._open_catalogs and len(identifier) > 1:
                try:
                    self._tables[name] = catalogs.files(catalog, tuple(identifier))
                except NotModelledError:
                    pass
                except LakebillError as error:
                    self.notes.append(f"Passed over: {error}")
        return self._tables[name]

    # Money

    def storage_cost(
        self,
        size_bytes: int,
        objects: int = 1,
        tier: str | None = None,
        object_class: str = "current",
    ) -> Decimal:
        """A month of these bytes, scaled as the workload is, in one of the plan's store's tiers."""
        at = self.workload.last_at
        held = Inventory(at, [Holding(object_class, tier, objects, size_bytes)], self.scale)
        month = Period(at, at, seconds=0, months=Decimal(1))
        plan = self.plan.model_copy(update={"free_allowances": False, "placement": {}})
        return total_cost(charge(meter_storage(held, [month], plan).usage, plan))

    def request_cost(self, operation: str, requests: float) -> Decimal:
        """Of this many GET, PUT, LIST or DELETE requests: nothing, where the store has no price."""
        if not (price := self.plan.store.requests.get(operation)):
            return Decimal(0)
        sku = Sku(operation, "requests", self.plan.store.service, price)
        *_, paid = unit_prices(sku, price.amount, self.plan)
        return paid * Decimal(requests) / price.unit_size

    def _grouped(self, keys: Callable[[Shape], list[Any]]) -> dict[str, list[Shape]]:
        groups = defaultdict(list)
        for shape in self.shapes:
            for key in filter(None, keys(shape)):
                groups[key].append(shape)
        return dict(groups)

    @cached_property
    def _project(self) -> Project | str:
        if not (manifests := Sources.of(self.settings).manifests):
            return "it needs a dbt manifest, which `dbt parse` writes"
        return Project(manifests, self.readers.keys() | self.writers.keys())

    @cached_property
    def _catalogs(self) -> "Catalogs | str":
        if all(shape.source == "bigquery" for shape in self.shapes):
            return "it needs Iceberg's metadata, and this history is BigQuery's"
        from lakebill.estimate.tables import Catalogs

        catalogs, problem = Catalogs(self.settings), "No query names a table."
        tables = Counter(table.partition(".")[0] for table in (*self.readers, *self.writers))
        # The busiest comes last, so that its problem is the one told.
        for name, _ in reversed(tables.most_common()):
            try:
                catalogs.open(name)
                self._open_catalogs.add(name)
            except LakebillError as error:
                problem = str(error)
                if self.settings.catalog:  # every name leads to this one
                    break
        return catalogs if self._open_catalogs else f"it needs an Iceberg catalog. {problem}"

    @cached_property
    def _estimator(self) -> "Estimator | str":
        if not any(shape.source == "trino" for shape in self.shapes):
            return "it needs Trino's planner, and this history is not Trino's"
        from lakebill.connections.trino import Trino

        try:
            Trino(self.settings).run("SELECT 1")
        except LakebillError as error:
            return f"it needs Trino. {error}"
        if isinstance(self._catalogs, str):
            return self._catalogs
        from lakebill.estimate import Estimator

        return Estimator(self.settings, catalogs=self._catalogs)


def _or_missing(part: Shared | str) -> Shared:
    """A part that failed to load is kept as its reason, so that a server is waited for once."""
    if isinstance(part, str):
        raise MissingInputError(part)
    return part
