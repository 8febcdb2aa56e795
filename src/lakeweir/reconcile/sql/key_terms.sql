{%- set columns = key | map('quote') | join(', ') -%}
{%- set is_whole = key | map('quote') | join(' is not null and ') ~ ' is not null' -%}

-- The checksum notices a key that was changed, which a count would not.
with delivered as (

    select distinct {{ columns }}
    from (select * from {{ ('staging.' ~ entity) | relation }} where {{ unknown }}) as staged
    {%- if has_known %}
    -- The keys of the other deliveries are counted already.
    anti join (
        select {{ columns }} from {{ ('silver.' ~ entity) | relation }} where not ({{ unknown }})
        union all
        select {{ columns }} from {{ ('set_aside.' ~ entity) | relation }} where not ({{ unknown }})
    ) as known using ({{ columns }})
    {%- endif %}
    where {{ is_whole }}

),

-- A key that is not current counts once. Being superseded or duplicated is no fate for a whole key.
not_current as (

    select
        {{ columns }},
        case
            {%- for disposition in ['deleted', 'quarantined', 'excluded', 'held', 'retired'] %}
            when bool_or(_disposition = '{{ disposition }}') then '{{ disposition }}'
            {%- endfor %}
        end as _term
    from {{ ('set_aside.' ~ entity) | relation }} as set_aside
    anti join {{ ('silver.' ~ entity) | relation }} as silver using ({{ columns }})
    where {{ is_whole }}
    group by {{ columns }}

)

select 'delivered' as term, count(*) as keys, sum(hash({{ columns }})) as checksum from delivered
union all
select 'current', count(*), sum(hash({{ columns }})) from {{ ('silver.' ~ entity) | relation }}
union all
select _term, count(*), sum(hash({{ columns }})) from not_current where _term is not null group by _term
