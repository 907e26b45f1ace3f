name: week
profile: retail

flags:
  send_anonymous_usage_stats: false
  version_check: false

models:
  week:
    +materialized: table
    +on_table_exists: replace
