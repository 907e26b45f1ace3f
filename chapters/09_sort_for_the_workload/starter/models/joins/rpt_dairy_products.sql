-- Which products the dairy brands advertise.
select product_id, count(*) as events
from {{ ref('fct_events') }}
join {{ source('adverts', 'dim_customer') }} using (customer_id)
where {{ var('last_30_days') }} and category = 'dairy'
group by product_id
