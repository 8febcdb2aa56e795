{# Basic macros for names, column types and running SQL. #}


{# `silver` is `silver`, not dbt's `<target>_silver`: each environment has a database of its own. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ (custom_schema_name or target.schema) | trim }}
{%- endmacro %}


{# The cache of this invocation's query results. `graph` is the one object that all of its models share. #}
{% macro weir_answers() %}
    {{- return(graph.setdefault('weir_answers_' ~ invocation_id, {})) -}}
{% endmacro %}


{# The rows of a query whose answer cannot change any more while dbt runs. It is sent once. #}
{% macro weir_rows(sql) %}
    {% set answers = weir_answers() %}
    {% if sql not in answers %}
        {% do answers.update({sql: run_query(sql).rows}) %}
    {% endif %}
    {{ return(answers[sql]) }}
{% endmacro %}


{# A relation's column types, by name and in order. A model's stage keeps its columns, so it is described once. #}
{% macro weir_types(relation) %}
    {% if not execute %}
        {{ return({}) }}
    {% endif %}
    {% set is_settled = relation.identifier.endswith('__stage') %}
    {% set answers, name, types = weir_answers() if is_settled else {}, relation | string, {} %}
    {% if name not in answers %}
        {% for column in adapter.get_columns_in_relation(relation) %}
            {% do types.update({column.name: column.dtype | lower}) %}
        {% endfor %}
        {% do answers.update({name: types}) %}
    {% endif %}
    {{ return(answers[name]) }}
{% endmacro %}


{# A column's type, or none if there is no such column. Case is ignored. #}
{% macro weir_type_of(relation, column) %}
    {% for name, type in weir_types(relation).items() if name | lower == column | lower %}
        {{ return(type) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro weir_columns(relation) %}
    {{- return(weir_types(relation) | list) -}}
{% endmacro %}


{% macro weir_list(columns, table=none) -%}
    {% for column in columns %}{{ table ~ '.' if table }}{{ adapter.quote(column) }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}


{# A join condition, over columns that are called the same on both sides or over {left: right}. #}
{% macro weir_on(left, right, columns, operator='=') -%}
    {% for column in columns -%}
        {{ left }}.{{ adapter.quote(column) }} {{ operator }} {{ right }}.{{ adapter.quote(columns[column] if columns is mapping else column) }}
        {{- ' and ' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{% macro weir_execute(sql) %}
    {% call statement('weir') %}{{ sql }}{% endcall %}
{% endmacro %}


{% macro weir_drop_existing(relation, unless=none) %}
    {% set existing = load_cached_relation(relation) %}
    {% if existing is not none and existing.type != unless %}
        {% do weir_execute('drop ' ~ existing.type ~ ' if exists ' ~ relation) %}
    {% endif %}
{% endmacro %}
