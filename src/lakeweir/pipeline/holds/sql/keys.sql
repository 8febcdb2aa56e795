{% include 'typed_rows.sql' %},

present as (

    select distinct _content, {{ key | map('quote') | list | hash }} as hashed
    from typed_rows
    where coalesce(_disposition, '') <> 'excluded' and {{ key | map('quote') | join(' is not null and ') }} is not null

)

select _content as content, hashed, keys
from (
    select
        *,
        count(*) over (partition by _content) as keys,
        row_number() over (partition by _content order by hashed) as nth
    from present
) as ranked
where nth <= {{ sampled }}
