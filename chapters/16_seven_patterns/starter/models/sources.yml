sources:
  - name: raw
    tables:
      - name: sales_lines
      - name: web_events
  - name: catalogue
    schema: course_week
    tables:
      - name: products
