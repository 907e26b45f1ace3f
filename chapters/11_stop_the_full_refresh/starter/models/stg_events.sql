-- The lab replays a past day, so this hides what had not arrived by the time of the run.
{{ config(materialized="ephemeral") }}

select * from {{ source('adverts', 'deliveries') }}
where loaded_at < timestamp '{{ var("until") }} UTC'
