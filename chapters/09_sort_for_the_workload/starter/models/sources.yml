sources:
  - name: adverts
    schema: ch09
    tables:
      - name: events
      - name: dim_customer
