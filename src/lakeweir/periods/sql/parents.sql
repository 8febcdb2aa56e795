{#-
    Why a row entered or left a figure, if its parent came, went or moved. It has the parent's cause.
    `<name>_asked` has the keys whose own files explain nothing, each with the row's `_line_key`.
-#}
{%- from 'causes.sql' import as_text, delivered, causes with context -%}

{#- Three queries for each parent of a `source`, and then those of the parent's own parents. -#}
{%- macro parent_queries(source) -%}
{%- for at, parent in source.parents %}
{%- set then, now = parent.then, parent.origin %}
{{ parent.name }}_asked as (

    select distinct _line_key, _parent_{{ at }} as _key, is_reported, is_now
    from {{ source.name }}_asked as asked
    join ({{ delivered(source) }}) as delivered on delivered._key = asked._key
    where _disposition in ('current', 'quarantined')

),

-- A parent that stood where its child was missing is not why the child was.
{{ parent.name }}_moved as (

    select _line_key, _key, is_reported, is_now, 'same' as _fate
    from {{ parent.name }}_asked
    left join (
        select {{ as_text(then.key) }} as _stood, false as _stands_now
        from {{ kept['silver.' ~ then.entity] }} as {{ then.entity | quote }}
        where {{ 'true' if not then.dating else '_in_period' if then.dating.join else then.dating.within(period) }}
        union all
        select {{ as_text(now.key) }} as _stood, true as _stands_now
        from {{ ('silver.' ~ now.entity) | relation }} as {{ now.entity | quote }} {{ now.dating.join if now.dating }}
        where {{ now.dating.within(period) if now.dating else 'true' }}
    ) as stood on _stood = _key and _stands_now = is_reported
    where _stood is null

),

{{ parent.name }}_caused as (

    select _line_key, '{{ parent.name }}' as _parent, _cause, after_delivery, after_source_file, after_source_row
    from {{ parent.name }}_moved
    join ({{ causes(parent, parent.name ~ '_moved') }}) as causes on _of_key = _key
    where _cause is not null

),
{{ parent_queries(parent) }}
{%- endfor %}
{%- endmacro -%}

{#- The rows of every `_caused` query. A parent sorts before its own parents. -#}
{%- macro parent_causes(source) -%}
{%- for _, parent in source.parents %}
    {{ 'union all' if source.name != 'own' or not loop.first }} select * from {{ parent.name }}_caused
    {{- parent_causes(parent) }}
{%- endfor %}
{%- endmacro -%}
