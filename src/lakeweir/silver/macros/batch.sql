{#
    Which rows a run looks at. Work is chosen by delivery, never by a watermark: `weir run` writes
    the batch into the `batch` schema, and these macros read it.
#}


{# As dbt's own, and false too when this model or anything upstream of it was edited, or a merge would go wrong. #}
{% macro is_incremental() %}
    {% if not execute or should_full_refresh() or model.config.materialized not in ('incremental', 'weir_silver') %}
        {{ return(false) }}
    {% endif %}
    {% set needed = [this, weir_set_aside(this)] if model.config.materialized == 'weir_silver' else [this] %}
    {% for relation in needed %}
        {% set existing = load_cached_relation(relation) %}
        {% if existing is none or existing.type != 'table' %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {{ return(not weir_is_rebuilt() and not weir_would_miss_moved_rows()) }}
{% endmacro %}


{# A condition on `_delivery`. The ids are spelled out, so that the engine can skip whole files. #}
{% macro weir_changed_deliveries(incremental) %}
    {% if not incremental %}
        {{ return('true') }}
    {% endif %}
    {% set ids = [] %}
    {% for row in weir_rows(
        'select _delivery, entity from ' ~ source('batch', 'deliveries') ~ ' where is_changed order by 1'
    ) if row[1] == this.identifier %}
        {% do ids.append(weir_text(row[0] | string)) %}
    {% endfor %}
    {{ return('_delivery in (' ~ ids | join(', ') ~ ')' if ids else 'false') }}
{% endmacro %}


{#
    The staged rows of changed deliveries. What is decided of a row or of its whole file overrides
    whatever else is true of it.
#}
{% macro weir_arrived_rows(staging, columns, changed) -%}
    {%- set decided = "case when resolved._delivery is not null then 'retired' else files.left_out_as end" -%}
    select
        {{ weir_list(columns + ['_is_delete'] + weir_lineage(), 'staged') }},
        coalesce({{ decided }}, staged._disposition) as _disposition,
        case when {{ decided }} is null then staged._fault end as _fault
    from (select * from {{ staging }} where {{ changed }}) as staged
    left join (
        select * from {{ source('batch', 'files') }}
        where left_out_as is not null and entity = {{ weir_text(this.identifier) }}
    ) as files on {{ weir_on('files', 'staged', ['_delivery', '_source_file']) }}
    left join (
        select * from {{ source('batch', 'resolved_rows') }} where entity = {{ weir_text(this.identifier) }}
    ) as resolved on {{ weir_on('resolved', 'staged', weir_source_row()) }}
{%- endmacro %}


{# Staged rows, with their delivery's time as their version. One from before that rule may have none. #}
{% macro weir_with_as_of(staging, columns) -%}
    {%- set is_undated = 'deliveries.as_of is null and _disposition is null' -%}
    {%- set fault = weir_fault('MISSING_REQUIRED', '_as_of', 'is empty: the delivery has no as_of; supersede it with one that has') -%}
    (
        select
            {{ weir_list(columns | reject('eq', '_as_of') | list + ['_is_delete'] + weir_lineage(), 'typed') }},
            deliveries.as_of as _as_of,
            case when {{ is_undated }} then 'quarantined' else _disposition end as _disposition,
            case when {{ is_undated }} then {{ fault }} else _fault end as _fault
        from {{ staging }} as typed
        left join (
            select _delivery, as_of from {{ source('batch', 'deliveries') }} where entity = {{ weir_text(this.identifier) }}
        ) as deliveries on deliveries._delivery = typed._delivery
    ) as dated
{%- endmacro %}


{#
    Keys whose outcome may have changed: those that arrived, those that wait for a parent or have
    lost one, and those that a failed run left half done. `parents` holds (CTE of lost keys, {column: key}) pairs.
#}
{% macro weir_touched_keys(key, arrived, parents=[]) -%}
    select {{ weir_list(key) }} from {{ arrived }}
    union
    select {{ weir_list(key) }} from {{ weir_set_aside(this) }}
    where _is_pending or _fault.reason in ('PARENT_MISSING', 'PARENT_QUARANTINED')
    {%- for parent, columns in parents %}
    {%- for children in [this, weir_set_aside(this)] %}
    union
    select {{ weir_list(key, 'child') }} from {{ children }} as child
    semi join {{ parent }} as lost on {{ weir_on('child', 'lost', columns) }}
    {%- endfor %}
    {%- endfor %}
{%- endmacro %}


{#
    The rest of the touched keys' history. Every Bronze row is in Silver or set aside, typed
    already, so Bronze is not read again. What depended on other rows is forgotten here.
#}
{% macro weir_earlier_rows(columns, key, touched, changed) -%}
    {%- set own_fault = "_fault.reason not in ('PARENT_MISSING', 'PARENT_QUARANTINED', 'CONFLICTING_DUPLICATE')" -%}
    select
        {{ weir_list(columns) }}, _is_delete, {{ weir_list(weir_lineage()) }},
        case when _disposition in ('retired', 'held', 'excluded') or {{ own_fault }} then _disposition end as _disposition,
        case when {{ own_fault }} then _fault end as _fault
    from {{ weir_rows_with_keys(weir_set_aside(this), touched, key) }} as earlier
    where not ({{ changed }})
    union all
    select
        {% for column in columns %}{{ 'false' if column == '_has_unreadable' else adapter.quote(column) }}, {% endfor -%}
        false, {{ weir_list(weir_lineage()) }}, cast(null as string), {{ weir_no_fault() }}
    from {{ weir_rows_with_keys(this, touched, key) }} as earlier
    anti join (select * from {{ weir_set_aside(this) }} where _is_pending) as pending
        on {{ weir_on('earlier', 'pending', weir_source_row()) }}
    where not ({{ changed }})
{%- endmacro %}


{# Every key that a parent ever had, or those `among` some. It exists if a valid, unretired row had it. #}
{% macro weir_parent_keys(parent, key, among=none) -%}
    select
        {{ weir_list(key, 'ever') }},
        bool_or(_disposition not in ('retired', 'held', 'excluded', 'quarantined')) as _exists,
        bool_or(_disposition = 'quarantined') as _is_quarantined
    from (
        select {{ weir_list(key) }}, 'current' as _disposition from {{ parent }}
        union all
        select {{ weir_list(key) }}, _disposition from {{ weir_set_aside(parent) }}
    ) as ever
    {%- if among %}
    {#- Spark would push a semi join into the union, and then miscount the union's partitions. #}
    inner join (select distinct {{ weir_list(among.columns) }} from {{ among.rows }} as children) as child
        on {{ weir_on('child', 'ever', among.columns) }}
    {%- endif %}
    group by {{ weir_list(key, 'ever') }}
{%- endmacro %}


{# A parent's keys of which no row counts. #}
{% macro weir_lost_keys(parent, key) -%}
    {%- set void = '(select * from ' ~ weir_set_aside(parent) ~ " where _disposition in ('retired', 'held', 'excluded', 'quarantined'))" -%}
    select * from ({{ weir_parent_keys(parent, key, among={'rows': void, 'columns': key}) }}) as doubtful where not _exists
{%- endmacro %}


{# A model that was built outside `weir run` may hold anything, so the next run builds it again. #}
{% macro weir_note_hand_build() %}
    {% if target.name != 'weir' %}
        {% do weir_execute('insert into ' ~ weir_batch_table('built_by_hand') ~ ' values (' ~ weir_text(model.unique_id) ~ ')') %}
    {% endif %}
{% endmacro %}
