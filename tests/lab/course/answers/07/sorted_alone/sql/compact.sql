set session lake.parquet_writer_block_size = '4MB';
alter table sales_lines set properties sorted_by = array['sold_at'];
alter table sales_lines execute optimize
