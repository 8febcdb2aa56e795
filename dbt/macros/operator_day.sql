{#
    The business day of a UTC time, for a query that has joined dim_operator as `operators`.
    An unknown operator's day is the project's own, so that its money still lands on one.
#}
{% macro operator_day(time) -%}
    {{ weir_business_day(
        time,
        zone='coalesce(operators.time_zone, ' ~ weir_text(weir_timezone()) ~ ')',
        cutoff_hours='coalesce(operators.cutoff_hours, 0)'
    ) }}
{%- endmacro %}
