-- What every customer owes.
select name, event_type, sum(spend_minor) as spend_minor
from {{ ref('fct_events') }}
join {{ source('adverts', 'dim_customer') }} using (customer_id)
where {{ var('last_30_days') }}
group by name, event_type
