{# What models need from weir.yml. #}

{% macro weir_timezone() %}
    {{- return(<< settings.timezone | tojson >>) -}}
{% endmacro %}

{% macro weir_reporting_currency() %}
<% set reporting = settings.reporting_currency %>
<% if reporting %>
    {{- return(<< dict(reporting.model_dump(), decimals=reporting.decimals, divides=reporting.divides) | tojson >>) -}}
<% else %>
    {{- return(none) -}}
<% endif %>
{% endmacro %}
