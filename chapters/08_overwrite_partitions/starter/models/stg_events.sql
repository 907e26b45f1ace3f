-- The lab replays past days, so this hides what had not arrived by the day of the run.
{{ config(materialized="ephemeral") }}

select * from {{ source('adverts', 'deliveries') }}
where loaded_date <= date '{{ var("run_date") }}'
