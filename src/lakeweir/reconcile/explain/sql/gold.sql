{% include 'compared.sql' %},

differences as (

    select
        case
            {%- if is_mirror %}
            when actual_records < expected_records then 'MISSING_IN_GOLD'
            when actual_records > expected_records then 'EXTRA_IN_GOLD'
            {%- endif %}
            when true then '{{ mismatch }}'
        end as cause,
        {{ group_text }} as item,
        short_{{ measure }} as amount,
        cast(expected_{{ measure }} as string) || ' against ' || cast(actual_{{ measure }} as string)
            || case when mixes_currencies then ', in several currencies' else '' end as note,
        place
    from compared
    {%- if measure == 'records' %}
    where expected_records <> actual_records
    {%- else %}
    where (expected_{{ measure }} <> actual_{{ measure }} or mixes_currencies)
        and coalesce(currency, '') = {{ (currency or '') | literal }}
    {%- endif %}

)

{% include 'largest.sql' %}
