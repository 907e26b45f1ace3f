sources:
  - name: raw
    schema: course_retail  # the chapters' own copy, so that `lakebill lab` is not disturbed
    description: Deliveries as they arrived, partitioned by the UTC day of arrival (loaded_date).
    tables:
      - name: sales_lines
      - name: refunds
