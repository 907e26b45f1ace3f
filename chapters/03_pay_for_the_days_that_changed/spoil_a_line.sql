-- Bad copies of one line, which between them break every test in marts.yml.
INSERT INTO fct_sales_line (
    line_id, event_ts, store_id, date_key, payment_method,
    quantity, unit_price_minor, discount_minor, amount_minor
)
SELECT
    if(fault = 'no id', NULL, line_id),
    event_ts,
    -1,
    if(fault = 'no such date', DATE '2099-01-01', date_key),
    'shells',
    1, 1, 0, 2
FROM (
    SELECT line_id, event_ts, date_key
    FROM fct_sales_line
    WHERE date(event_ts) = DATE '{run_day}' - INTERVAL '{days_old}' DAY
    LIMIT 1
)
CROSS JOIN (VALUES 'no id', 'no such date', 'a copy') AS faults (fault)
