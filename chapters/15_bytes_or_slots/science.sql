-- Reads little and computes much: how far one day's mean line varies, over 2,000 random halves.
with resamples as (
    select resample, avg(amount) as mean_amount
    from raw.sales_lines
    cross join unnest(sequence(1, 2000)) as resamples (resample)
    where loaded_date = date '2026-10-27'
        and from_big_endian_64(xxhash64(to_utf8(line_id || cast(resample as varchar)))) > 0
    group by resample
)

select approx_percentile(mean_amount, array[0.025, 0.975]) as mean_amount_between
from resamples
