-- The reach of the first customers, who are also the largest.
select name, count(distinct visitor_id) as visitors
from {{ ref('fct_events') }}
join {{ source('adverts', 'dim_customer') }} using (customer_id)
where {{ var('last_30_days') }} and signed_on < date '2023-02-01'
group by name
