-- One row for each device and week, from Sunday to Saturday.
select
    date_trunc('week', day + interval '1' day) - interval '1' day as week_start,
    device,
    sum(visits) as visits,
    sum(baskets) as baskets,
    sum(purchases) as purchases
from {{ ref('daily_funnel') }}
group by 1, 2
