-- Nightly upkeep. Compaction never merges files across partitions.
alter table sales_lines set properties partitioning = array['day(sold_at)'];
alter table sales_lines execute optimize;
