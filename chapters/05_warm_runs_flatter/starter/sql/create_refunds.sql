-- TODO: lay the same rows out so that a cold view of the tile makes few requests.
create table refunds
with (partitioning = array['day(event_ts)'])
as
select refund_id, line_id, store_id, refunded_at as event_ts, amount as amount_minor
from course_retail.refunds
