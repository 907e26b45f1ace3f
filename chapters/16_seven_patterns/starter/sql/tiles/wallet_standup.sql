-- Payments by wallet on each of the last 14 days, for the app team's stand-up.
select loaded_date as day, count_if(payment_method = 'wallet') as wallet_lines, count(*) as lines
from raw.sales_lines
where loaded_date between date '2026-10-14' and date '2026-10-27'
group by loaded_date
order by day
