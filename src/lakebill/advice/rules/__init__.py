"""One rule a file. Where fixes overlap the earlier is credited first, so the mildest lead."""

from lakebill.advice.finding import Rule
from lakebill.advice.rules.blocked_filter import blocked_filter
from lakebill.advice.rules.cold_partitions import cold_partitions
from lakebill.advice.rules.compaction_undid_pruning import compaction_undid_pruning
from lakebill.advice.rules.cost_jump import cost_jump
from lakebill.advice.rules.defeated_cache import defeated_cache
from lakebill.advice.rules.full_rebuild import full_rebuild
from lakebill.advice.rules.health_checks import health_checks
from lakebill.advice.rules.heavy_compute import heavy_compute
from lakebill.advice.rules.join_fan_out import join_fan_out
from lakebill.advice.rules.long_queues import long_queues
from lakebill.advice.rules.mismatched_layout import mismatched_layout
from lakebill.advice.rules.missing_aggregate import missing_aggregate
from lakebill.advice.rules.needless_refreshes import needless_refreshes
from lakebill.advice.rules.no_partition_filter import no_partition_filter
from lakebill.advice.rules.ownerless_dashboard import ownerless_dashboard
from lakebill.advice.rules.skewed_stage import skewed_stage
from lakebill.advice.rules.small_files import small_files
from lakebill.advice.rules.spill_to_disk import spill_to_disk
from lakebill.advice.rules.too_many_partitions import too_many_partitions
from lakebill.advice.rules.unbounded_merge import unbounded_merge
from lakebill.advice.rules.unbounded_test import unbounded_test
from lakebill.advice.rules.unexpired_snapshots import unexpired_snapshots
from lakebill.advice.rules.unowned_storage import unowned_storage
from lakebill.advice.rules.unread_columns import unread_columns
from lakebill.advice.rules.unread_table import unread_table
from lakebill.advice.rules.unviewed_dashboard import unviewed_dashboard
from lakebill.advice.rules.wrapped_filter import wrapped_filter

RULES: tuple[Rule, ...] = (
    # The same answer from a changed statement
    wrapped_filter,
    blocked_filter,
    unbounded_merge,
    full_rebuild,
    unread_columns,
    # The same answer from a changed table
    compaction_undid_pruning,
    mismatched_layout,
    too_many_partitions,
    small_files,
    missing_aggregate,
    # The same work, less often
    defeated_cache,
    needless_refreshes,
    health_checks,
    # Work and storage that can go
    unbounded_test,
    no_partition_filter,
    unviewed_dashboard,
    unread_table,
    unowned_storage,
    unexpired_snapshots,
    cold_partitions,
    # Symptoms to look into
    cost_jump,
    ownerless_dashboard,
    join_fan_out,
    heavy_compute,
    skewed_stage,
    spill_to_disk,
    long_queues,
)
