-- A model against the table that it mirrors or sums, group by group. For a mirror, a group is a key.
with sides as (

    {%- for side in (expected, actual) %}

    select
        {{ loop.first | lower }} as is_expected,
        {{ side.currency }} as currency,
        {{ side.rows }} as records
        {%- for sql in side.groups %},
        {{ sql }} as group_{{ loop.index0 }}
        {%- endfor %}
        {%- for sql in side.amounts %},
        {{ sql }} as amount_{{ loop.index0 }}
        {%- endfor %}
    from {{ side.table | relation }}
    {%- if side.where %}
    where {{ side.where }}
    {%- endif %}
    {{ '\n    union all' if loop.first }}
    {%- endfor %}

),

compared as (

    select
        {%- for name in group_names %}
        group_{{ loop.index0 }},
        {%- endfor %}
        coalesce(max(case when is_expected then currency end), max(currency)) as currency,
        coalesce(min(currency) <> max(currency), false) as mixes_currencies
        {%- for measure in measures %},
        coalesce(sum(case when is_expected then {{ measure }} end), 0) as expected_{{ measure }},
        coalesce(sum(case when not is_expected then {{ measure }} end), 0) as actual_{{ measure }}
        {%- endfor %}
    from sides
    {%- if group_names %}
    group by {% for name in group_names %}group_{{ loop.index0 }}{{ ', ' if not loop.last }}{% endfor %}
    {%- endif %}

)

{%- set example %}concat_ws(', ', {% for name in group_names %}coalesce(cast(group_{{ loop.index0 }} as string), 'null'){{ ', ' if not loop.last }}{% else %}'all'{% endfor %}){% endset %}
{%- set differences = {
    'missing': 'actual_records < expected_records',
    'extra': 'actual_records > expected_records',
    'mixed': 'mixes_currencies',
} %}

select
    currency
    {%- for name, condition in differences.items() %},
    count(case when {{ condition }} then 1 end) as {{ name }},
    min(case when {{ condition }} then {{ example }} end) as {{ name }}_example
    {%- endfor %}
    {%- for measure in measures %},
    sum(expected_{{ measure }}) as expected_{{ measure }},
    sum(actual_{{ measure }}) as actual_{{ measure }},
    count(case when expected_{{ measure }} <> actual_{{ measure }} then 1 end) as {{ measure }},
    min(case when expected_{{ measure }} <> actual_{{ measure }} then {{ example }} end) as {{ measure }}_example
    {%- endfor %}
from compared
group by currency
