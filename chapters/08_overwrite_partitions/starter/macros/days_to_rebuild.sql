{# A constant filter on event_date: a backfill's own days, or else the last `window_days`. #}
{% macro days_to_rebuild(window_days) -%}
    {% if var("backfill_days") -%}
        event_date in (date '{{ var("backfill_days") | join("', date '") }}')
    {%- else -%}
        event_date > date '{{ var("run_date") }}' - interval '{{ window_days }}' day
    {%- endif %}
{%- endmacro %}
