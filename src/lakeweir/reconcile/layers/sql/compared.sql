-- A model against the table that it mirrors or sums, group by group. For a mirror, a group is a key.
with sides as (
    {%- for side in (expected, actual) %}

    select
        {{ loop.first | lower }} as is_expected,
        {{ side.currency }} as currency,
        {{ side.rows }} as records
        {%- if traced %},
        {{ side.place }} as place
        {%- endif %}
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
        {%- if traced %},
        min(place) as place
        {%- endif %}
        {%- for measure in measures %},
        {%- if traced %}
        -- Spark would give up a decimal place to subtract the two sums below.
        coalesce(sum(case when is_expected then {{ measure }} else -{{ measure }} end), 0) as short_{{ measure }},
        {%- endif %}
        coalesce(sum(case when is_expected then {{ measure }} end), 0) as expected_{{ measure }},
        coalesce(sum(case when not is_expected then {{ measure }} end), 0) as actual_{{ measure }}
        {%- endfor %}
    from sides
    {%- if group_names %}
    group by {% for name in group_names %}group_{{ loop.index0 }}{{ ', ' if not loop.last }}{% endfor %}
    {%- endif %}

)
