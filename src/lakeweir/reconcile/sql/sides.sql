{#- The rows of a model, and those of the table that it mirrors or sums. -#}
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
