{#
    Materializations that stage rows, run the gates, and only then publish. dbt's tests run once a
    table is written, which is too late, so these replace dbt's own `table`, `incremental` and `view`.
#}

{% materialization table, adapter='duckdb' %}{{ return(weir_gated_table()) }}{% endmaterialization %}
{% materialization table, adapter='databricks' %}{{ return(weir_gated_table()) }}{% endmaterialization %}
{% materialization incremental, adapter='duckdb' %}{{ return(weir_gated_table()) }}{% endmaterialization %}
{% materialization incremental, adapter='databricks' %}{{ return(weir_gated_table()) }}{% endmaterialization %}
{% materialization view, adapter='duckdb' %}{{ return(weir_gated_view()) }}{% endmaterialization %}
{% materialization view, adapter='databricks' %}{{ return(weir_gated_view()) }}{% endmaterialization %}


{# A table of the rules. `weir run` has built it before dbt starts. #}
{% materialization weir_entity, default %}
    {% do store_raw_result('main', message='built by weir run', code='SKIP', rows_affected=0) %}
    {{ return({'relations': []}) }}
{% endmaterialization %}


{#
    An incremental model with `meta.days` replaces the touched days. Any other merges on its grain,
    and a row whose `_remove` is true deletes its match.
#}
{% macro weir_gated_table() %}
    {% if not model.config.meta.get('table_reason') %}
        {% do exceptions.raise_compiler_error('Say under meta.table_reason why this model is a table.') %}
    {% endif %}
    {% set target = this.incorporate(type='table') %}
    {% set incremental = is_incremental() %}
    {% set days = model.config.meta.get('days') if incremental %}
    {% set touched = days and weir_is_touched(adapter.quote(days.column)) %}
    {% set stage = weir_stage('select * from (\n' ~ sql ~ '\n) as model where ' ~ touched if days else sql, incremental) %}
    {% set staged_columns = weir_columns(stage) %}
    {% set columns = staged_columns | reject('eq', '_remove') | list %}
    {% set removes = '_remove' in staged_columns %}
    {% set kept = '(select * from ' ~ stage ~ ' where not coalesce(_remove, false))' if removes else stage %}

    {% set candidates %}
        (
            select {{ weir_list(weir_grain()) }} from {{ stage }}
            {% if days %}
            union all
            select {{ weir_list(weir_grain(), 'published') }} from (select * from {{ target }} where not {{ touched }}) as published
            semi join {{ stage }} as staged on {{ weir_on('staged', 'published', weir_grain(), 'is not distinct from') }}
            {% endif %}
        )
    {% endset %}

    {% set dated = weir_day_is_a_date(stage, model.config.meta.days.column, 'days.column') if model.config.meta.get('days') else [] %}
    {% set failed = weir_run_gates(weir_unique_grain(candidates) + dated + (weir_rate_gates(stage, kept) if not dated else []) + weir_declared_gates(kept, weir_example(weir_grain()))) %}
    {% if failed %}
        {% do weir_abandon(stage, failed) %}
    {% endif %}

    {% if days %}
        {% do weir_replace_where(stage, target, touched) %}
        {% do weir_execute('drop table ' ~ stage) %}
    {% elif incremental %}
        {% set same_grain = weir_on('staged', 'published', weir_grain(), 'is not distinct from') %}
        {% do weir_merge(stage, target, columns, same_grain, 'coalesce(staged._remove, false)' if removes else 'false') %}
    {% elif removes %}
        {% do weir_promote(stage, target, 'coalesce(_remove, false)', ['_remove']) %}
    {% else %}
        {% do weir_promote(stage, target) %}
    {% endif %}
    {{ return(weir_finish(target)) }}
{% endmacro %}


{% macro weir_gated_view() %}
    {% set target, rows = this.incorporate(type='view'), '(\n' ~ sql ~ '\n)' %}
    {% do weir_run_hooks(pre_hooks) %}
    {% set failed = weir_run_gates(weir_unique_grain(rows) + weir_declared_gates(rows, weir_example(weir_grain()))) %}
    {% if failed %}
        {% do weir_refuse(failed) %}
    {% endif %}
    {% do weir_drop_existing(target, unless='view') %}
    {% do weir_publish_view(target, rows) %}
    {{ return(weir_finish(target)) }}
{% endmacro %}


{# The columns by which a run looks up this model's rows. #}
{% macro weir_filter_columns() %}
    {% set days = model.config.meta.get('days') %}
    {{ return([days.column] if days else weir_grain()) }}
{% endmacro %}


{# On DuckDB, rows that are only on their way into a table need not be compressed and written. #}
{% macro weir_stage(rows, is_passing) %}
    {% set is_temporary = is_passing and target.type == 'duckdb' %}
    {% set stage = this.replace_path(identifier=this.identifier ~ '__stage').incorporate(type='table') %}
    {# A stage has no masks, so on Databricks it lies where readers cannot go. #}
    {% set stage = stage if target.type == 'duckdb' else stage.replace_path(schema='staging', identifier=this.schema ~ '__' ~ stage.identifier) %}
    {% set stage = stage.replace_path(database='temp', schema='main') if is_temporary else stage %}
    {% do weir_run_hooks(pre_hooks) %}
    {% call statement('main') %}
        create or replace {{ 'temporary ' if is_temporary }}table {{ stage }} as
        {{ rows }}
    {% endcall %}
    {% do adapter.commit() %}
    {% do weir_answers().pop(stage | string, none) %}
    {{ return(stage) }}
{% endmacro %}


{% macro weir_abandon(stage, failed) %}
    {% do weir_execute('drop table ' ~ stage) %}
    {% do adapter.commit() %}
    {% do weir_refuse(failed) %}
{% endmacro %}


{#
    One statement, removals included. `matching` and `removal` speak of `staged` and `published`,
    and `matching` joins its conditions with `and`.
#}
{% macro weir_merge(stage, target, columns, matching, removal) %}
    {% call statement('merge') %}
        merge into {{ target }} as published
        using {{ stage }} as staged on {{ matching }}
            {{ weir_within_stage(stage, 'published', weir_matched_columns(matching)) }}
        when matched and {{ removal }} then delete
        when matched then update set
            {% for column in columns -%}
                {{ adapter.quote(column) }} = staged.{{ adapter.quote(column) }}{{ ',' if not loop.last }}
            {% endfor %}
        when not matched and not ({{ removal }}) then
            insert ({{ weir_list(columns) }}) values ({{ weir_list(columns, 'staged') }})
    {% endcall %}
    {% do weir_execute('drop table ' ~ stage) %}
{% endmacro %}


{# The clustering columns that `matching` requires to be equal. #}
{% macro weir_matched_columns(matching) %}
    {% set conditions, matched = matching.split(' and ') | map('trim') | list, [] %}
    {% for column in weir_filter_columns() %}
        {% for operator in ['=', 'is not distinct from'] if weir_on('staged', 'published', [column], operator) in conditions %}
            {% do matched.append(column) %}
        {% endfor %}
    {% endfor %}
    {{ return(matched) }}
{% endmacro %}


{% macro weir_run_hooks(hooks) %}
    {% for hook in hooks if render(hook.sql) | trim %}
        {% do weir_execute(render(hook.sql)) %}
    {% endfor %}
{% endmacro %}


{# Without a commit, dbt reports success and saves nothing. #}
{% macro weir_finish(target) %}
    {% do weir_note_hand_build() %}
    {% do apply_grants(target, config.get('grants'), should_revoke=true) %}
    {% do persist_docs(target, model) %}
    {% do weir_run_hooks(post_hooks) %}
    {% do adapter.commit() %}
    {{ return({'relations': [target]}) }}
{% endmacro %}
