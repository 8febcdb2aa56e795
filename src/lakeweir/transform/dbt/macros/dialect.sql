{# The SQL that differs between DuckDB and Databricks. dbt-databricks inherits `spark__`. #}


{# Chooses the SQL for the current engine. #}
{% macro weir_per_engine(duckdb, spark) %}
    {{- return(adapter.dispatch('weir_per_engine')(duckdb, spark)) -}}
{% endmacro %}

{% macro duckdb__weir_per_engine(duckdb, spark) %}{{ duckdb }}{% endmacro %}

{% macro spark__weir_per_engine(duckdb, spark) %}{{ spark }}{% endmacro %}


{# Quotes text as a literal. Spark reads a backslash as an escape, and DuckDB as itself. #}
{% macro weir_text(text) -%}
    {%- set on_spark = text | replace("\\", "\\\\") | replace("'", "\\'") | replace("${", "$\\u007b") -%}
    '{{ weir_per_engine(text | replace("'", "''"), on_spark) }}'
{%- endmacro %}


{# Converts a UTC time to the local time of a zone. #}
{% macro weir_from_utc(utc, zone) -%}
    {{ weir_per_engine("timezone(" ~ zone ~ ", timezone('UTC', " ~ utc ~ "))", "from_utc_timestamp(" ~ utc ~ ", " ~ zone ~ ")") }}
{%- endmacro %}


{% macro weir_add_minutes(time, minutes) -%}
    ({{ time }} + {{ weir_per_engine('to_minutes(' ~ minutes ~ ')', 'make_dt_interval(0, 0, ' ~ minutes ~ ')') }})
{%- endmacro %}


{# One row, with the column `day`, for each date from first to last. Both are columns of `bounds`. #}
{% macro weir_days(bounds, first, last) -%}
    {%- set ends = first ~ ', ' ~ last -%}
    select {{ weir_per_engine('cast(unnest(generate_series(' ~ ends ~ ', interval 1 day)) as date)', 'explode(sequence(' ~ ends ~ '))') }} as day
    from {{ bounds }}
{%- endmacro %}


{# The `cluster by` clause of a new Delta table, so that later runs can skip most of it. #}
{% macro weir_clustering(stage) %}
    {% set wanted, sortable = weir_filter_columns() | map('lower') | list, [] %}
    {% for column, type in weir_types(stage).items() if not type.startswith(
        ('boolean', 'binary', 'struct', 'array', 'map', 'variant', 'interval')
    ) %}
        {% do sortable.append(column | lower) %}
    {% endfor %}
    {# Delta takes four, and only columns with statistics: unless told otherwise, the first 32. #}
    {% set columns = (wanted | unique | select('in', sortable) | list)[:4] %}
    {% if columns %}
        cluster by ({{ weir_list(columns) }}) tblproperties ('delta.dataSkippingNumIndexedCols' = '-1')
    {% endif %}
{% endmacro %}


{# Makes the stage the target, less the rows that are `unwanted` and the `working` columns. #}
{% macro weir_promote(stage, target, unwanted=none, working=[]) %}
    {{- return(adapter.dispatch('weir_promote')(stage, target, unwanted, working)) -}}
{% endmacro %}

{% macro duckdb__weir_promote(stage, target, unwanted, working) %}
    {# Trimming and renaming saves a copy. In one transaction with the rename, DuckDB would copy after all. #}
    {% if unwanted %}
        {% do weir_execute('delete from ' ~ stage ~ ' where ' ~ unwanted) %}
        {% do adapter.commit() %}
    {% endif %}
    {% for column in working %}
        {% do weir_execute('alter table ' ~ stage ~ ' drop column ' ~ column) %}
    {% endfor %}
    {% do weir_drop_existing(target) %}
    {% do weir_execute('alter table ' ~ stage ~ ' rename to ' ~ adapter.quote(target.identifier)) %}
{% endmacro %}

{% macro spark__weir_promote(stage, target, unwanted, working) %}
    {% do weir_drop_existing(target, unless='table') %}
    {% call statement('promote') %}
        {{ weir_overwrite(target, stage, weir_columns(stage) | reject('in', working) | list) }}
        select {{ weir_list(weir_columns(stage) | reject('in', working)) }}
        from {{ stage }}
        {% if unwanted %} where not ({{ unwanted }}) {% endif %}
    {% endcall %}
    {% do weir_execute('drop table ' ~ stage) %}
{% endmacro %}


{# Replaces the target's rows that meet a condition with the stage's, as one change. #}
{% macro weir_replace_where(stage, target, condition) %}
    {{- return(adapter.dispatch('weir_replace_where')(stage, target, condition)) -}}
{% endmacro %}

{% macro duckdb__weir_replace_where(stage, target, condition) %}
    {% do weir_execute('delete from ' ~ target ~ ' where ' ~ condition) %}
    {% do weir_execute('insert into ' ~ target ~ ' by name select * from ' ~ stage) %}
{% endmacro %}

{% macro spark__weir_replace_where(stage, target, condition) %}
    {% do weir_execute('insert into ' ~ target ~ ' replace where ' ~ condition ~ ' select * from ' ~ stage) %}
{% endmacro %}
