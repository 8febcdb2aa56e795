{#- A factor from a hash, never near zero. Amounts weighted by it do not cancel by chance. -#}
{%- macro weight(hash) -%}
    cast({{ hash }} % 1099511627776 + 2199023255552 as decimal(19, 0))
{%- endmacro %}
