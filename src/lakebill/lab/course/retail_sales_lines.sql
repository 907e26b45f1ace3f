-- One row for each sales line. A line that is sent again is the same line.
SELECT DISTINCT
    line_id,
    receipt_id,
    store_id,
    customer_id,
    product_id,
    category,
    payment_method,
    sold_at AS event_ts,
    date(at_timezone(sold_at, time_zone)) AS date_key,
    quantity,
    unit_price AS unit_price_minor,
    discount AS discount_minor,
    amount AS amount_minor
FROM course_retail.sales_lines
JOIN course_retail.stores USING (store_id)
