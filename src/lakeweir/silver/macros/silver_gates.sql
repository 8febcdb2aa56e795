{# The gates that every entity has, whatever its rules say. #}


{% macro weir_silver_gates(stage, columns, incremental) %}
    {% set meta, entity = model.config.meta, weir_text(this.identifier) %}
    {% set file = "_source_file || ' in delivery ' || _delivery" %}
    {% set changed = weir_changed_deliveries(incremental) %}

    {# What Silver would hold after the merge. #}
    {% set would_be %}
        (
            select {{ weir_list(columns) }} from {{ stage }} where _disposition = 'current'
            {% if incremental %}
            union all
            select {{ weir_list(columns) }} from {{ this }} as published
            anti join {{ stage }} as staged on {{ weir_on('published', 'staged', weir_source_row()) }}
            {% endif %}
        )
    {% endset %}
    {# Of that, the keys that the stage has. #}
    {% set touched %}
        (
            select {{ weir_list(weir_grain()) }} from {{ stage }} where _disposition = 'current'
            {% if incremental %}
            union all
            select {{ weir_list(weir_grain()) }} from {{ weir_rows_with_keys(this, stage, weir_grain()) }} as published
            anti join {{ stage }} as staged on {{ weir_on('published', 'staged', weir_source_row()) }}
            {% endif %}
        )
    {% endset %}

    {% set files_differ %}
        select {{ file }} as example
        from (
            select _delivery, _source_file, count(*) as records from {{ stage }} where {{ changed }} group by 1, 2
            union all
            select _delivery, _source_file, -records from {{ source('batch', 'files') }} where entity = {{ entity }} and {{ changed }}
        ) as both_sides
        group by _delivery, _source_file
        having sum(records) <> 0
    {% endset %}

    {# Exact, since 32 neighbouring rows all differ in their last bits. #}
    {% set rows_repeat %}
        select distinct {{ file }} as example
        from {{ stage }}
        group by _delivery, _source_file, _source_row - _source_row % 32
        having count(*) <> {{ weir_count_by_last_bits('_source_row') }}
    {% endset %}

    {% set exceeds_bronze %}
        select {{ file }} as example
        from (
            select _delivery, _source_file, count(*) as records from {{ stage }} where _disposition = 'current' group by 1, 2
            {% if incremental %}
            union all
            select _delivery, _source_file, count(*) from {{ this }} group by 1, 2
            union all
            select _delivery, _source_file, -count(*) from {{ weir_rows_with_keys(this, stage, weir_source_row()) }} as replaced group by 1, 2
            {% endif %}
            union all
            select _delivery, _source_file, -records from {{ source('batch', 'files') }} where entity = {{ entity }}
        ) as both_sides
        group by _delivery, _source_file
        having sum(records) > 0
    {% endset %}

    {% set gates = weir_unique_grain(touched) + [
        {'name': 'rows_match_files', 'severity': 'error', 'failures': files_differ},
        {'name': 'unique_source_rows', 'severity': 'error', 'failures': rows_repeat},
        {'name': 'within_bronze', 'severity': 'error', 'failures': exceeds_bronze},
    ] %}
    {% if meta.kind == 'snapshot' %}
        {% do gates.append(weir_one_snapshot_per_time(stage, columns)) %}
    {% endif %}
    {% if meta.max_quarantined_percent is defined %}
        {% do gates.append(weir_max_quarantined(meta.max_quarantined_percent)) %}
    {% endif %}
    {{ return(gates + weir_declared_gates(would_be, "'row ' || cast(_source_row as string) || ' of ' || " ~ file)) }}
{% endmacro %}


{% macro weir_max_quarantined(percent) %}
    {% set failures %}
        select
            'delivery ' || deliveries._delivery || ' has ' || cast(count(*) as string) || ' of '
                || cast(deliveries.records as string) || ' rows in quarantine, above {{ percent }}%' as example
        from {{ weir_set_aside(this) }} as set_aside
        inner join {{ source('batch', 'deliveries') }} as deliveries on deliveries._delivery = set_aside._delivery
        where deliveries.entity = {{ weir_text(this.identifier) }} and set_aside._disposition = 'quarantined'
        group by deliveries._delivery, deliveries.records
        having count(*) * 100 > {{ percent }} * deliveries.records
    {% endset %}
    {{ return({'name': 'max_quarantined_percent', 'severity': 'error', 'failures': failures}) }}
{% endmacro %}


{# Snapshots that share an as-of time must hold the same rows, those that were resolved included. #}
{% macro weir_one_snapshot_per_time(stage, columns) %}
    {% set counted = source('batch', 'deliveries') ~ ' where entity = ' ~ weir_text(this.identifier) ~ ' and is_counted' %}
    {% set failures %}
        select distinct 'the deliveries ' || shared.deliveries || ' differ, and are both as of ' || cast(shared.as_of as string) as example
        from {{ stage }} as staged
        inner join (
            select as_of, count(*) as snapshots, min(_delivery) || ' and ' || max(_delivery) as deliveries
            from {{ counted }}
            group by as_of
            having count(*) > 1
        ) as shared on shared.as_of = staged._as_of
        inner join (select _delivery from {{ counted }}) as counted on counted._delivery = staged._delivery
        where staged._disposition <> 'excluded'
        group by shared.as_of, shared.snapshots, shared.deliveries
            {%- for column in columns if column[0] != '_' %}, staged.{{ adapter.quote(column) }}{% endfor %}
        having count(distinct staged._delivery) < shared.snapshots
    {% endset %}
    {{ return({'name': 'one_snapshot_per_time', 'severity': 'error', 'failures': failures}) }}
{% endmacro %}
