-- The tile: the refunds that came in yesterday.
select count(*) as refunds, sum(amount) as refunded_minor
from course_retail.refunds
where loaded_date = date '2026-10-27'
