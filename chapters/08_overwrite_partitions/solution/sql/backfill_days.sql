-- The days that got events too late for the 3-day window, since the backfill of a week ago.
select distinct event_date
from course_adverts.deliveries
where loaded_date > date '2026-10-28' - interval '7' day
    and event_date <= loaded_date - interval '3' day
