{#- For each key in `source`: by how much its quarantined rows could move ours less theirs, down and up. -#}
{%- set key = source.entity_key | map('quote') | join(', ') -%}
{%- set current_amount = 'coalesce(_current_amount, 0)' if key else '0' -%}
    select
        _item_key,
        bool_or(_replaces) as _is_stale,
        min(_note) as _note,
        count(_change) < count(*) as _is_unknown,
        sum({{ 'least(_change, 0)' if source.is_exact else '-_change' }}) as _down,
        sum({{ 'greatest(_change, 0)' if source.is_exact else '_change' }}) as _up
    from (
        select
            _item_key,
            _note,
            {{ 'coalesce(_current_is_stale, false)' if key else 'false' }} as _replaces,
            {%- if source.is_exact %}
            {{ '-' if not source.is_ours }}(_amount - {{ current_amount }}) as _change
            {%- else %}
            abs(_amount) + abs({{ current_amount }}) as _change
            {%- endif %}
        from (
            select
                *,
                {{ source.item_key }} as _item_key,
                case
                    {%- for column in source.money_columns %}
                    when _fault.column_name = {{ column | literal }} and {{ column | quote }} is null then null
                    {%- endfor %}
                    when true then {{ source.amount }}
                end as _amount,
                concat_ws(' ', _fault.column_name, _fault.detail) || ', ' || _source_file || ' row '
                    || cast(_source_row as string) || ' in ' || _delivery as _note
            from {{ ('set_aside.' ~ source.entity) | relation }}
            where _disposition = 'quarantined'{% if source.where %} and coalesce({{ source.where }}, true){% endif %}
        ) as quarantined
        {%- if key %}
        left join (
            select {{ key }}, _is_stale as _current_is_stale, {{ source.amount }} as _current_amount
            from {{ ('silver.' ~ source.entity) | relation }}
        ) as silver using ({{ key }})
        where coalesce(_current_is_stale, true)
        {%- endif %}
    ) as changes
    group by _item_key
