name: adverts
profile: retail

models:
  adverts:
    +materialized: table
    +on_table_exists: replace
