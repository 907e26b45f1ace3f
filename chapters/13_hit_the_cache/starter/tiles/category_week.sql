-- Lines delivered in each category over the seven days before today, less any from a till whose
-- clock has run ahead.
select category, count(*) as lines
from raw.sales_lines
where loaded_date >= date '{{ today }}' - interval '7' day
    and loaded_date < date '{{ today }}'
    and sold_at < current_timestamp  -- TODO: could two runs of this text differ?
group by category
order by category
