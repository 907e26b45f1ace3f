name: adverts
profile: retail

vars:  # the scheduler passes each run the stretch of time since the one before, in UTC
  since: "2026-10-28 00:00"
  until: "2026-10-29 00:00"

models:
  adverts:
    +on_table_exists: replace
