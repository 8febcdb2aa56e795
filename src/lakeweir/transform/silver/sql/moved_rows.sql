{# Notes for Gold that a key has left or come back (`_moved`), or has a new row (`_replaced`). #}
insert into batch.touched
with current_rows as (select * from {{ stage }} where _disposition = 'current'),

leaving as (

    select * from {{ silver }} as published
    semi join (select * from {{ stage }} where _disposition <> 'current') as staged
        on {{ on('published', 'staged', SOURCE_ROW) }}

),

moves as (

    select '_replaced' as move from leaving
    union all
    select '_moved' from leaving anti join current_rows on {{ on('leaving', 'current_rows', grain) }}
    union all
    -- As when its parent has come. No filter for new rows would find it.
    select '_moved' from (select * from current_rows where not ({{ arrived }})) as earlier
    anti join {{ silver }} as published on {{ on('earlier', 'published', SOURCE_ROW) }}

)

select distinct {{ name | text }}, move, cast(null as date), false from moves
