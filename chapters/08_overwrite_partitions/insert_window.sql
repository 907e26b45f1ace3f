-- The last delivery of each event in the window, of those that had arrived by a day.
INSERT INTO fct_events
SELECT
    event_id, event_ts, event_date, event_type, customer_id, spend_minor,
    device, visitor_id, product_id, page_url
FROM (
    SELECT *, row_number() OVER (PARTITION BY event_id ORDER BY loaded_date DESC) AS newest_first
    FROM course_adverts.deliveries
    WHERE {window} AND loaded_date <= DATE '{day}'
)
WHERE newest_first = 1
