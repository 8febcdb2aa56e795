{# What DuckDB and Databricks spell differently. dbt-databricks inherits `spark__`. #}


{# Text as a literal. Spark reads a backslash as an escape, and DuckDB as itself. #}
{% macro weir_text(text) %}
    {{- return(adapter.dispatch('weir_text')(text)) -}}
{% endmacro %}

{% macro duckdb__weir_text(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}

{% macro spark__weir_text(text) -%}
    '{{ text | replace("\\", "\\\\") | replace("'", "\\'") | replace("${", "$\\u007b") }}'
{%- endmacro %}


{# An expression that needs its own spelling on each engine. #}
{% macro weir_per_engine(duckdb, spark) %}
    {{- return(adapter.dispatch('weir_per_engine')(duckdb, spark)) -}}
{% endmacro %}

{% macro duckdb__weir_per_engine(duckdb, spark) %}{{ duckdb }}{% endmacro %}

{% macro spark__weir_per_engine(duckdb, spark) %}{{ spark }}{% endmacro %}


{# A UTC time, as the wall clock shows it in a zone. #}
{% macro weir_from_utc(utc, zone) %}
    {{- return(adapter.dispatch('weir_from_utc')(utc, zone)) -}}
{% endmacro %}

{% macro duckdb__weir_from_utc(utc, zone) -%}
    timezone({{ zone }}, timezone('UTC', {{ utc }}))
{%- endmacro %}

{% macro spark__weir_from_utc(utc, zone) -%}
    from_utc_timestamp({{ utc }}, {{ zone }})
{%- endmacro %}


{% macro weir_add_minutes(time, minutes) %}
    {{- return(adapter.dispatch('weir_add_minutes')(time, minutes)) -}}
{% endmacro %}

{% macro duckdb__weir_add_minutes(time, minutes) -%}
    ({{ time }} + to_minutes({{ minutes }}))
{%- endmacro %}

{% macro spark__weir_add_minutes(time, minutes) -%}
    ({{ time }} + make_dt_interval(0, 0, {{ minutes }}))
{%- endmacro %}


{# One row, with the column `day`, for each date from first to last. Both are columns of `bounds`. #}
{% macro weir_days(bounds, first, last) %}
    {{- return(adapter.dispatch('weir_days')(bounds, first, last)) -}}
{% endmacro %}

{% macro duckdb__weir_days(bounds, first, last) -%}
    select cast(unnest(generate_series({{ first }}, {{ last }}, interval 1 day)) as date) as day
    from {{ bounds }}
{%- endmacro %}

{% macro spark__weir_days(bounds, first, last) -%}
    select explode(sequence({{ first }}, {{ last }})) as day
    from {{ bounds }}
{%- endmacro %}


{# What goes after a new table's name, so that later runs can skip most of it. DuckDB needs nothing. #}
{% macro weir_clustering(stage) %}
    {{- return(adapter.dispatch('weir_clustering')(stage)) -}}
{% endmacro %}

{% macro duckdb__weir_clustering(stage) %}{% endmacro %}

{% macro spark__weir_clustering(stage) %}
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
