/* tile=page_explorer team=web */
select url_extract_host(page_url) as host, device, count(*) as events
from fct_events
group by 1, 2
