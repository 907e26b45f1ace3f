select day
from unnest(sequence(date '2026-10-28' - interval '16' day, date '2026-10-28')) as days (day)
