-- One row for each day on which the fact's totals are not the source's.
SELECT event_date, coalesce(source.events, 0) - coalesce(fact.events, 0) AS missing_events
FROM (SELECT * FROM {source_totals} WHERE event_date >= DATE '{since}') AS source
FULL JOIN (SELECT * FROM ({fact_totals}) WHERE event_date >= DATE '{since}') AS fact
    USING (event_date)
WHERE source.content IS DISTINCT FROM fact.content
