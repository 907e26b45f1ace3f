sources:
  - name: till
    schema: "{{ env_var('SHOP_SOURCE_SCHEMA') }}"
    tables: [{name: events}]
models:
  - name: orders
    columns:
      - name: id
        data_tests:
          - unique:
              config:
                where: "day >= date '{{ var('run_date') }}'"
