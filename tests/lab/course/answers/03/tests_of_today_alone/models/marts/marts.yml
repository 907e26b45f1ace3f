models:
  - name: fct_sales_line
    data_tests:
      - satisfies:
          name: sales_line_amount_adds_up
          arguments: {expression: amount_minor = quantity * unit_price_minor - discount_minor}
          config: &in_window
            where: event_ts >= date '2026-10-28'
    columns:
      - name: line_id
        data_tests:
          - unique:
              config: *in_window
          - not_null  # answered from metadata, so already free
      - name: store_id
        data_tests:
          - relationships:
              name: sales_line_store_exists
              arguments: {to: ref('dim_store'), field: store_id}
              config: *in_window
      - name: date_key
        data_tests:
          - relationships:
              name: sales_line_date_exists
              arguments: {to: ref('dim_date'), field: date_key}
              config: *in_window
      - name: payment_method
        data_tests:
          - accepted_values:
              name: sales_line_payment_is_known
              arguments: {values: [card, cash, voucher, wallet]}
              config: *in_window
