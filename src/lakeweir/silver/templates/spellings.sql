{# How numbers may be spelled, for each decimal mark. Intake totals by the same patterns. #}

{% macro weir_number_spellings() %}
    {{ return({
<% for mark, spelling in spellings.items() %>
        << mark | jinja >>: {
<% for name, value in spelling.items() %>
            << name | jinja >>: << value | jinja >>,
<% endfor %>
        },
<% endfor %>
    }) }}
{% endmacro %}
