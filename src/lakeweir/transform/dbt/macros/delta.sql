{#
    Saves work on Databricks. Delta skips files only by literals, and a table or view that is replaced
    loses its comments and tags, which take a statement each to put back. DuckDB needs none of this.
#}


{# Extra join conditions that keep `columns` of `table` within the stage's range. Call it once the stage is final. #}
{% macro weir_within_stage(stage, table, columns) %}
    {{- return(adapter.dispatch('weir_within_stage')(stage, table, columns)) -}}
{% endmacro %}

{% macro duckdb__weir_within_stage(stage, table, columns) %}{% endmacro %}

{% macro spark__weir_within_stage(stage, table, columns) %}
    {% set ranged, bounds, conditions = [], [], [] %}
    {# These come back from text as they were. #}
    {% for column in columns if weir_type_of(stage, column) in ('string', 'tinyint', 'smallint', 'int', 'bigint', 'date', 'timestamp') %}
        {% set name = adapter.quote(column) %}
        {% do ranged.append(column) %}
        {% do bounds.append('cast(min(' ~ name ~ ') as string), cast(max(' ~ name ~ ') as string), count(*) - count(' ~ name ~ ')') %}
    {% endfor %}
    {% for column in ranged %}
        {% set least, most, nulls = weir_rows('select ' ~ bounds | join(', ') ~ ' from ' ~ stage)[0].values()[loop.index0 * 3:loop.index * 3] %}
        {% set name, type = weir_list([column], table), weir_type_of(stage, column) %}
        {% set cases = [name ~ ' is null'] if nulls else [] %}
        {% if least is not none %}
            {% do cases.append(name ~ ' between cast(' ~ weir_text(least) ~ ' as ' ~ type ~ ') and cast(' ~ weir_text(most) ~ ' as ' ~ type ~ ')') %}
        {% endif %}
        {% do conditions.append('and (' ~ (cases | join(' or ') or 'false') ~ ')') %}
    {% endfor %}
    {{ return(conditions | join(' ')) }}
{% endmacro %}


{# Whether `weir run` built this relation, as this `type`, and nothing has been edited since. #}
{% macro weir_exists(relation, type) %}
    {% set existing = load_cached_relation(relation) %}
    {{ return(target.name == 'weir' and existing is not none and existing.type == type and not weir_is_rebuilt()) }}
{% endmacro %}


{# The start of a statement that overwrites a table with a query, whose `columns` are typed as in the stage. #}
{% macro weir_overwrite(table, stage, columns) %}
    {{- return(adapter.dispatch('weir_overwrite')(table, stage, columns)) -}}
{% endmacro %}

{% macro duckdb__weir_overwrite(table, stage, columns) -%}
    create or replace table {{ table }} as
{%- endmacro %}

{% macro spark__weir_overwrite(table, stage, columns) %}
    {% set found = weir_types(table) if weir_exists(table, 'table') else {} %}
    {% set wanted = [] %}
    {% for column in columns %}
        {% do wanted.append((column, weir_types(stage).get(column) or found.get(column))) %}
    {% endfor %}
    {% if found.items() | list == wanted %}
        insert overwrite {{ table }}
    {% else %}
        {% do weir_unmask_retyped(table, stage, found) %}
        create or replace table {{ table }} {{ weir_clustering(stage) }} as
    {% endif %}
{% endmacro %}


{# A replaced table keeps its masks, and one for a column's old type would cast the values to that. #}
{% macro weir_unmask_retyped(table, stage, found) %}
    {% set existing = load_cached_relation(table) %}
    {% if existing is not none and existing.type == 'table' %}
        {% for column, type in (found or weir_types(table)).items() if weir_types(stage).get(column, type) != type %}
            {% do weir_execute('alter table ' ~ table ~ ' alter column ' ~ adapter.quote(column) ~ ' drop mask') %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{% macro weir_publish_view(view, rows) %}
    {{- return(adapter.dispatch('weir_publish_view')(view, rows)) -}}
{% endmacro %}

{% macro duckdb__weir_publish_view(view, rows) %}
    {% call statement('main') %}create or replace view {{ view }} as {{ rows }}{% endcall %}
{% endmacro %}

{# The alias is a digest of the query, so one listing tells which views are as they should be. #}
{% macro spark__weir_publish_view(view, rows) %}
    {% set alias = 'model_' ~ local_md5(rows) %}
    {% if weir_reads_settled_columns() and weir_exists(view, 'view') %}
        {% for schema, name, ending in weir_rows(
            'select table_schema, table_name, right(view_definition, 64) from ' ~ adapter.quote(view.database) ~ '.information_schema.views'
        ) if (schema, name) == (view.schema | lower, view.identifier | lower) and alias in (ending or '') %}
            {% do store_raw_result('main', message='unchanged', code='SKIP', rows_affected=0) %}
            {{ return('') }}
        {% endfor %}
    {% endif %}
    {% call statement('main') %}create or replace view {{ view }} as select * from {{ rows }} as {{ alias }}{% endcall %}
{% endmacro %}


{# A view fixes what `*` means when it is created. A model that is built whole may have other columns each time. #}
{% macro weir_reads_settled_columns() %}
    {% for parent in model.depends_on.nodes %}
        {% if parent not in graph.nodes or graph.nodes[parent].config.materialized not in ('incremental', 'weir_entity') %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}
