-- One row for each refund. The chapters deliver no corrections.
SELECT
    refund_id,
    line_id,
    store_id,
    refunded_at AS event_ts,
    date(at_timezone(refunded_at, time_zone)) AS date_key,
    amount AS amount_minor
FROM course_retail.refunds
JOIN course_retail.stores USING (store_id)
