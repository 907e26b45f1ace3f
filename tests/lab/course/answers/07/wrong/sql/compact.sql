-- The tile is cheap, because the history is gone.
delete from sales_lines where loaded_date < date '2026-10-19';
alter table sales_lines execute optimize;
