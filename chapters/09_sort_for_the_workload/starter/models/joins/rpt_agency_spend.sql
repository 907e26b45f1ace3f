-- One agency's statement.
select name, event_date, sum(spend_minor) as spend_minor
from {{ ref('fct_events') }}
join {{ source('adverts', 'dim_customer') }} using (customer_id)
where {{ var('last_30_days') }} and agency = 'agency 3'
group by name, event_date
