-- One row for each day and device.
select
    day,
    device,
    count(*) as visits,
    count_if(filled_basket) as baskets,
    count_if(bought) as purchases
from {{ ref('web_visits') }}
group by day, device
