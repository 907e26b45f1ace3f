-- Page views and purchases in the seven whole days before today.
select
    country,
    count_if(event_type = 'view') as views,
    count_if(event_type = 'purchase') as purchases
from raw.web_events
where loaded_date >= date '{{ today }}' - interval '7' day
    and loaded_date < date '{{ today }}'
group by country
order by country
