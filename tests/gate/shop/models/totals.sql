{{ config(materialized="table", on_table_exists="replace") }}
select store_id, sum(amount) as amount
from {{ ref('orders') }}
where day > date '{{ var("run_date") }}' - interval '{{ var("window_days") }}' day
group by store_id
