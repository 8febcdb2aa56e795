{%- macro key_of(entity) -%}
    concat_ws('/'{% for column in entity.key %}, coalesce(cast({{ column | quote }} as string), ''){% else %}, ''{% endfor %})
{%- endmacro -%}

with planted as (

    {%- for answers in answer_keys %}
    select fault, kind, subject, key, cause from {{ answers }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}

),

-- Everything that the run reported, asked for or not.
reported as (

    select 'delivery' as kind, entity as subject, delivery as key, cause
    from ops.deliveries
    where status <> 'accepted'

    union all

    select 'break', check_name, item_key, cause from ops.reconciliation_breaks

    {%- for name, entity in entities.items() %}

    union all

    select
        case when _disposition = 'duplicate' then 'duplicate' else 'quarantine' end,
        '{{ name }}',
        {{ key_of(entity) }},
        coalesce(_fault.reason, 'DUPLICATE')
    from {{ ('set_aside.' ~ name) | relation }}
    where _disposition in ('duplicate', 'quarantined')

    union all

    -- A row that stands is no alarm, so only the planted ones are looked up.
    select 'current', '{{ name }}', key, 'CURRENT'
    from planted
    where kind = 'current' and subject = '{{ name }}'
        and key in (select {{ key_of(entity) }} from {{ ('silver.' ~ name) | relation }} where not _is_stale)

    {%- if entity.kind == 'snapshot' %}

    union all

    select 'history', '{{ name }}', key, 'CHANGED'
    from (
        select
            {{ key_of(entity) }} as key,
            row_number() over (partition by {{ entity.key | map('quote') | join(', ') }} order by _valid_from) as nth
        from {{ ('silver.' ~ name ~ '_history') | relation }}
    ) as intervals
    where nth > 1
    {%- endif %}
    {%- endfor %}

),

-- Numbered, so that two faults with one key need two findings.
paired as (

    select fault, kind, subject, key, cause, is_planted, is_reported
    from (
        select *, true as is_planted, row_number() over (partition by kind, subject, key, cause order by fault) as nth
        from planted
    ) as planted
    full join (
        select *, true as is_reported, row_number() over (partition by kind, subject, key, cause order by key) as nth
        from reported
    ) as reported using (kind, subject, key, cause, nth)

)

select
    fault,
    kind,
    subject,
    cause,
    count(is_planted) as planted,
    count(case when is_planted and is_reported then 1 end) as found,
    count(case when is_planted is null then 1 end) as false_alarms,
    min(case when is_planted is null or is_reported is null then key end) as example
from paired
group by fault, kind, subject, cause
order by kind, subject, cause, fault
