-- How this year's new customers are doing.
select name, event_type, count(distinct visitor_id) as visitors
from {{ ref('fct_events') }}
join {{ source('adverts', 'dim_customer') }} using (customer_id)
where {{ var('last_30_days') }} and signed_on >= date '2026-01-01'
group by name, event_type
