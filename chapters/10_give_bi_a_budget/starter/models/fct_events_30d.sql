-- TODO: the events of the 30 days to 28 October, for questions that no total can answer.
select * from {{ source('adverts', 'fct_events') }} where false
