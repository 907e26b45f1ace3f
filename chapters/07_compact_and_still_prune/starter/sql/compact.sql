-- Nightly upkeep. Separate statements with semicolons.
-- TODO: still merge the small files, but keep the tile able to skip what it does not need.
alter table sales_lines execute optimize;
