{%- set columns = key | map('quote') | join(', ') -%}
{%- set is_whole = key | map('quote') | join(' is not null and ') ~ ' is not null' -%}
{%- set silver, set_aside = ('silver.' ~ entity) | relation, ('set_aside.' ~ entity) | relation -%}
{%- set dispositions = ['deleted', 'quarantined', 'excluded', 'held', 'retired'] -%}

{#- The few keys of `wanted` that `table` has. A semi join lets the engine skip most of it. -#}
{%- macro found(table, wanted, where='true') -%}
    select {{ columns }} from (select {{ columns }} from {{ table }} where {{ where }}) as known
    semi join {{ wanted }} using ({{ columns }})
{%- endmacro -%}

-- The checksum notices a key that was changed, which a count would not.
with arrived as (

    select distinct {{ columns }} from {{ ('staging.' ~ entity) | relation }}
    where {{ new or 'true' }} and {{ is_whole }}

),

delivered as (

    select * from arrived
    {%- if new %}
    -- The keys of the other deliveries are counted already.
    anti join (
        {{ found(silver, 'arrived', 'not (' ~ new ~ ')') }}
        union all
        {{ found(set_aside, 'arrived', 'not (' ~ new ~ ')') }}
    ) as counted using ({{ columns }})
    {%- endif %}

),

-- A key that is not current counts once. Being superseded or duplicated describes a row, never a whole key.
left_out as (

    select
        {{ columns }},
        case
            {%- for disposition in dispositions %}
            when bool_or(_disposition = '{{ disposition }}') then '{{ disposition }}'
            {%- endfor %}
        end as _term
    from {{ set_aside }}
    where _disposition in ({{ dispositions | map('literal') | join(', ') }}) and {{ is_whole }}
    group by {{ columns }}

)

select 'delivered' as term, count(*) as keys, sum(hash({{ columns }})) as checksum from delivered
union all
select _term, count(*), sum(hash({{ columns }}))
from left_out
anti join ({{ found(silver, 'left_out') }}) as current_row using ({{ columns }})
group by _term
