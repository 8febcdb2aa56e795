{#- For each two files, at least one of them `new`, how many lines agree in each group of columns. -#}
{% include 'typed_rows.sql' %},

hashed as (

    select
        _content,
        _source_row,
        count(*) over (partition by _content) as in_file
        {%- for name, columns in groups.items() %},
        {{ columns | map('quote') | list | hash }} as {{ name }}
        {%- endfor %}
    from typed_rows
    where _disposition is null

),

lines as (

    {%- for name in groups %}
    select _content, in_file, '{{ name }}' as agreement, {{ name }} as line, count(*) as times, min(_source_row) as first_row
    from hashed
    group by 1, 2, 4
    {{ 'union all' if not loop.last }}
    {%- endfor %}

),

-- A line that many files have is paired only with the largest few, or pairs would be past counting.
common as (

    select
        lines.*,
        _content in ({{ new | map('literal') | join(', ') }}) as is_new,
        row_number() over (partition by agreement, line order by in_file desc, _content) as nth
    from lines
    semi join (select agreement, line from lines group by 1, 2 having count(*) > 1) as repeated using (agreement, line)

)

select
    one._content as one,
    other._content as other,
    one.agreement,
    sum(least(one.times, other.times)) as shared,
    sum(case when one.times = 1 and other.times = 1 then 1 else 0 end) as shared_once,
    min(one.first_row) as row_of_one,
    min_by(other.first_row, one.first_row) as row_of_other
from (select * from common where nth <= 20) as one
inner join common as other on other.agreement = one.agreement and other.line = one.line and other.nth > one.nth
where one.is_new or other.is_new
group by 1, 2, 3
