{#- Each set of files that have a line in common, with the first such row of each file. -#}
{% include 'typed_rows.sql' %},

lines as (

    select _content, {{ columns | map('quote') | list | hash }} as line, min(_source_row) as first_row
    from typed_rows
    where _disposition is null
    group by 1, 2

),

shared as (

    select
        *,
        count(*) over (partition by line) as files,
        sum({{ ['_content'] | hash }} % 1000000000000) over (partition by line) as file_set
    from lines

)

select file_set, _content as content, min(first_row) as first_row
from shared
where files > 1
group by 1, 2
order by 1, 2
