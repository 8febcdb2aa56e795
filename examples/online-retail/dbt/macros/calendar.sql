{% macro month_start(day) -%}
    cast(date_trunc('month', {{ day }}) as date)
{%- endmacro %}


{% macro months_apart(earlier, later) -%}
    12 * (year({{ later }}) - year({{ earlier }})) + month({{ later }}) - month({{ earlier }})
{%- endmacro %}


{# Monday is 1 and Sunday is 7. Both engines have `dayofweek`, and they disagree about it. #}
{% macro iso_weekday(day) %}
    {{- return(adapter.dispatch('iso_weekday')(day)) -}}
{% endmacro %}

{% macro duckdb__iso_weekday(day) %}isodow({{ day }}){% endmacro %}

{% macro spark__iso_weekday(day) %}(weekday({{ day }}) + 1){% endmacro %}


{% macro day_name(day) %}
    {{- return(adapter.dispatch('day_name')(day)) -}}
{% endmacro %}

{% macro duckdb__day_name(day) %}dayname({{ day }}){% endmacro %}

{% macro spark__day_name(day) %}date_format({{ day }}, 'EEEE'){% endmacro %}


{% macro month_name(day) %}
    {{- return(adapter.dispatch('month_name')(day)) -}}
{% endmacro %}

{% macro duckdb__month_name(day) %}monthname({{ day }}){% endmacro %}

{% macro spark__month_name(day) %}date_format({{ day }}, 'MMMM'){% endmacro %}
