{# What models need from weir.yml. #}

{% macro weir_timezone() %}
    {{- return(<< settings.timezone | tojson >>) -}}
{% endmacro %}
