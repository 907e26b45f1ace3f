sources:
  - name: adverts
    schema: course_adverts
    tables:
      - name: deliveries
        description: >
          The adverts' events, partitioned by the day on which they arrived, up to 10 days after
          event_date. A few arrive twice, and the later one is right.
