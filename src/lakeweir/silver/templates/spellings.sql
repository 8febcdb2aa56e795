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


{% macro weir_iso_currencies() %}
    {{ return(<< iso_codes | jinja >>) }}
{% endmacro %}


{% macro weir_currencies_by_minor_unit() %}
    {{ return({
<% for unit, codes in minor_units.items() %>
        << unit | jinja >>: << codes | jinja >>,
<% endfor %>
    }) }}
{% endmacro %}
