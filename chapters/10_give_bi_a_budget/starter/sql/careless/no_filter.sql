select device, count(*) as events
from ch10.fct_events
group by device
