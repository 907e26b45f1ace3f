-- A day of refunds is a few kilobytes, which is not worth a file.
create table refunds
with (partitioning = array['month(event_ts)'])
as
select refund_id, line_id, store_id, refunded_at as event_ts, amount as amount_minor
from course_retail.refunds
