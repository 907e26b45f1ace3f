-- For each day, how many events there are, and a checksum of all their values.
SELECT
    event_date,
    count(*) AS events,
    checksum(ROW(
        event_id, event_ts, event_type, customer_id, spend_minor,
        device, visitor_id, product_id, page_url
    )) AS content
FROM {events}
GROUP BY event_date
