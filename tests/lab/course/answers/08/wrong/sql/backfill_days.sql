select day from unnest(sequence(date '2026-10-28' - interval '13' day, date '2026-10-28')) as fortnight (day)
