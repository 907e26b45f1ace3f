-- The report, worked out from all of history.
WITH movements AS (
    SELECT store_id, date_key, amount_minor AS gross_minor, 0 AS refund_minor FROM fct_sales_line
    UNION ALL
    SELECT store_id, date_key, 0, amount_minor FROM ({refunds})
)

SELECT
    date_key,
    country,
    currency,
    sum(gross_minor) AS gross_minor,
    sum(refund_minor) AS refund_minor,
    sum(gross_minor - refund_minor) AS net_minor
FROM movements
JOIN course_retail.stores USING (store_id)
GROUP BY date_key, country, currency
