sources:
  - name: adverts
    schema: ch10
    tables:
      - name: fct_events
        description: One row for each event, partitioned by the month of event_date.
