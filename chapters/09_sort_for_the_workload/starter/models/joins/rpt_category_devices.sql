-- Every customer's events, by category and device.
select category, device, count(*) as events
from {{ ref('fct_events') }}
join {{ source('adverts', 'dim_customer') }} using (customer_id)
where {{ var('last_30_days') }}
group by category, device
