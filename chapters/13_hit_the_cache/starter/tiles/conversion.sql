-- Page views and purchases in the seven whole days before today.
-- TODO: how many different texts does this send in a day?
select
    country,
    count_if(event_type = 'view') as views,
    count_if(event_type = 'purchase') as purchases
from raw.web_events
where loaded_date >= date(timestamp '{{ now }}') - interval '7' day
    and loaded_date < date(timestamp '{{ now }}')
group by country
order by country
