-- The days that the weekly backfill rebuilds, after the run of 28 October. No rows, no backfill.
-- TODO: return the days that got events too late for the daily window, since the last backfill.
select distinct event_date
from course_adverts.deliveries
where false
