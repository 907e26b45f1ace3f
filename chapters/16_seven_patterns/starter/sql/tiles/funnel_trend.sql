-- Last week's funnel, against the week before.
select week_start, device, visits, baskets, purchases
from weekly_funnel
order by week_start, device
