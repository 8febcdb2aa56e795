{# Reads the `batch` schema, in which `weir run` describes the current run to models. #}


{% macro weir_batch_table(name) %}
    {{- return(this.replace_path(schema='batch', identifier=name)) -}}
{% endmacro %}


{# Overrides dbt's own. It is also false when this model or anything upstream of it was edited, or a merge would go wrong. #}
{% macro is_incremental() %}
    {% if not execute or should_full_refresh() or model.config.materialized != 'incremental' %}
        {{ return(false) }}
    {% endif %}
    {% set existing = load_cached_relation(this) %}
    {{ return(existing is not none and existing.type == 'table' and not weir_is_rebuilt() and not weir_would_miss_moved_rows()) }}
{% endmacro %}


{# Whether this run builds the model from nothing, as after an edit to it or to anything upstream. #}
{% macro weir_is_rebuilt() %}
    {% set rebuilds = weir_rows('select model from ' ~ weir_batch_table('rebuilds')) %}
    {{ return(model.name in rebuilds | map('first')) }}
{% endmacro %}


{# Whether a merge on the grain would keep rows that have left Silver, since it sees only the rows that it selects. #}
{% macro weir_would_miss_moved_rows() %}
    {{ return(not model.config.meta.get('days') and weir_notes() | length > 0) }}
{% endmacro %}


{# The touched days of the columns that this model follows, as text, each with whether all later days count too. #}
{% macro weir_notes() %}
    {# Python knows only the years 1 to 9999, so a day at either end stands for all that lie beyond it. #}
    {% set day = "case when day is not null then greatest(least(day, date '9999-12-31'), date '0001-01-01') end" %}
    {{ return(weir_rows(
        'select distinct cast(' ~ day ~ ' as string), is_onwards, follows.model from ' ~ weir_batch_table('touched') ~ ' as touched'
        ~ ' inner join ' ~ weir_batch_table('follows') ~ ' as follows on ' ~ weir_on('touched', 'follows', ['entity', 'column_name'])
    ) | selectattr(2, 'eq', model.name) | list) }}
{% endmacro %}


{# A model that was built outside `weir run` may hold anything, so the next run builds it again. #}
{% macro weir_note_hand_build() %}
    {% if target.name != 'weir' %}
        {% do weir_execute('insert into ' ~ weir_batch_table('built_by_hand') ~ ' values (' ~ weir_text(model.unique_id) ~ ')') %}
    {% endif %}
{% endmacro %}
