{#
    Stage, gate, merge, for an entity. The model gives every Bronze row that it looked at a
    `_disposition`: current rows go to Silver, and all others are set aside.

    Rows are set aside before the gates, so that the quarantine explains a failed one. They stay
    `_is_pending`, and none is deleted, until Silver has its merge. So after a failure at any
    point, every row that was known is still in one of the two tables, and is judged again.
#}

{% materialization weir_silver, default %}
    {% set target, set_aside = this.incorporate(type='table'), weir_set_aside(this) %}
    {% set incremental = model.config.meta.kind != 'snapshot' and is_incremental() %}
    {% set rows, _, revision = sql.partition(weir_then_revise()) %}
    {% set stage = weir_stage(rows) %}
    {% if revision %}
        {% do weir_revise(stage, revision) %}
        {% do adapter.commit() %}
    {% endif %}
    {% set staged_columns = weir_columns(stage) %}
    {% set working = staged_columns | select('in', ['_disposition', '_fault', '_has_unreadable', '_is_delete', '_until']) | list %}
    {% set columns = staged_columns | reject('in', working) | list %}

    {% set unconfirmed = weir_judge_rule_change(stage) %}
    {% if unconfirmed %}
        {% do weir_abandon(stage, unconfirmed) %}
    {% endif %}

    {% do weir_set_rows_aside(stage, staged_columns, incremental) %}

    {% set failed = weir_judge(weir_silver_gates(stage, columns, incremental)) %}
    {% if failed %}
        {% do weir_execute('create table if not exists ' ~ target ~ ' ' ~ weir_clustering(stage) ~ ' as select ' ~ weir_list(columns) ~ ' from ' ~ stage ~ ' limit 0') %}
        {% do weir_abandon(stage, failed) %}
    {% endif %}

    {% do weir_note_touched_days(stage, incremental) %}
    {% do weir_note_moved_rows(stage) %}
    {% if incremental %}
        {% do weir_merge(stage, target, columns, weir_on('staged', 'published', weir_source_row()), "staged._disposition <> 'current'") %}
        {% do weir_execute('delete from ' ~ set_aside ~ " where _disposition = 'current'") %}
        {% do weir_execute('update ' ~ set_aside ~ ' set _is_pending = false where _is_pending') %}
    {% else %}
        {% do weir_promote(stage, target, "_disposition <> 'current'", working) %}
    {% endif %}
    {{ return(weir_finish(target)) }}
{% endmaterialization %}


{#
    Parts a model in two. The second query reads the stage, and gives new verdicts for some of its rows.
    As one query, the engine would have to hold every typed row in memory, or type each twice.
#}
{% macro weir_then_revise() %}
    {{- return('; -- The rows above are staged. The query below revises some of them.') -}}
{% endmacro %}


{% macro weir_set_rows_aside(stage, columns, incremental) %}
    {% set set_aside, source_row = weir_set_aside(this), weir_source_row() %}
    {% set rows %}
        select staged.*, raw._raw_record, {{ incremental | lower }} as _is_pending
        from {{ stage }} as staged
        left join ({{ weir_raw_records(stage, incremental) }}) as raw on {{ weir_on('staged', 'raw', source_row) }}
    {% endset %}
    {% call statement('set_aside') %}
        {% if incremental %}
            merge into {{ set_aside }} as known
            using ({{ rows }}) as judged on {{ weir_on('judged', 'known', source_row) }}
                {{ weir_within_stage(stage, 'known', ['_delivery']) }}
            when matched then update set
                {% for column in columns + ['_is_pending'] if column not in source_row -%}
                    {{ adapter.quote(column) }} = judged.{{ adapter.quote(column) }},
                {% endfor -%}
                _raw_record = case when judged._disposition = 'quarantined' then coalesce(judged._raw_record, known._raw_record) end
            when not matched and judged._disposition <> 'current' then
                insert ({{ weir_list(columns + ['_raw_record', '_is_pending']) }})
                values ({{ weir_list(columns + ['_raw_record', '_is_pending'], 'judged') }})
        {% else %}
            {{ weir_overwrite(set_aside, stage, columns + ['_raw_record', '_is_pending']) }}
            {{ rows }} where staged._disposition <> 'current'
        {% endif %}
    {% endcall %}
    {% do adapter.commit() %}
{% endmacro %}


{# Newly quarantined rows as they were delivered: JSON, or the raw text of a malformed one. #}
{% macro weir_raw_records(stage, incremental) %}
    {% set bronze, fields = source('bronze', this.identifier), [] %}
    {% for column in weir_columns(bronze) | sort if column[0] != '_' %}
        {% do fields.append((column, adapter.quote(column))) %}
    {% endfor %}
    select
        {{ weir_list(weir_source_row(), 'bronze') }},
        coalesce(_malformed, {{ weir_json(weir_struct(fields)) if fields else "'{}'" }}) as _raw_record
    from {{ bronze }} as bronze
    semi join (
        select {{ weir_list(weir_source_row()) }} from {{ stage }} where _disposition = 'quarantined'
        {% if incremental %}
        except
        select {{ weir_list(weir_source_row()) }} from {{ weir_set_aside(this) }} where _raw_record is not null
        {% endif %}
    ) as quarantined on {{ weir_on('bronze', 'quarantined', weir_source_row()) }}
{% endmacro %}
