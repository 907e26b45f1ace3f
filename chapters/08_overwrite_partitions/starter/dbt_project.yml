name: adverts
profile: retail

vars:
  run_date: "2026-10-28"  # the UTC day whose deliveries a run loads
  backfill_days: []  # the weekly job passes the days that sql/backfill_days.sql returns

models:
  adverts:
    +on_table_exists: replace
