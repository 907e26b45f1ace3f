name: adverts
profile: retail

vars:
  last_30_days: "event_date > date '2026-09-28'"

models:
  adverts:
    +materialized: table
    +on_table_exists: replace
