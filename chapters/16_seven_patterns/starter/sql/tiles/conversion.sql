-- The last seven days' page views and purchases, by country.
select
    country,
    count_if(event_type = 'view') as views,
    count_if(event_type = 'purchase') as purchases
from raw.web_events
where loaded_date between date '2026-10-21' and date '2026-10-27'
group by country
order by country
