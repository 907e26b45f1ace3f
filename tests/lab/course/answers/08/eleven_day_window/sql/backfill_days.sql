select date '2026-10-28' where false
