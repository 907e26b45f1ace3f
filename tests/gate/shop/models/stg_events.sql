{{ config(materialized="view") }}
select id, day, store_id, amount, note from {{ source('till', 'events') }}
