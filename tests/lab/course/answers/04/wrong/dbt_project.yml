name: retail
profile: retail
test-paths: [data_tests]

flags:
  send_anonymous_usage_stats: false
  version_check: false

vars:
  run_date: "2026-10-29"  # nothing has been delivered for it, so there is nothing to merge
  late_days: 3  # a till delivers a sale at most this many days after it happened

models:
  retail:
    +materialized: table
    +on_table_exists: replace
    # A view that is dropped or replaced leaves its metadata file with no owner. A dropped table
    # is purged. So the nightly run makes no views.
    +views_enabled: false
    staging:
      +materialized: ephemeral
