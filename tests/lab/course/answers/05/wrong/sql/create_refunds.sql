-- Few files, because most of the refunds are gone.
create table refunds
with (partitioning = array['day(event_ts)'])
as
select refund_id, line_id, store_id, refunded_at as event_ts, amount as amount_minor
from course_retail.refunds
where refunded_at >= date '2026-10-25'
