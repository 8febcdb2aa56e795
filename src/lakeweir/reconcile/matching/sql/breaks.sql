{%- macro money(column) -%}
    {% if money_type %}cast({{ column }} as {{ money_type }}) as {% endif %}{{ column }}
{%- endmacro %}

{%- for check, shown in checks.items() %}
select
    '{{ shown }}' as check_name,
    item_key,
    business_day,
    cause,
    {{ money('amount') }},
    currency,
    {{ days_between('business_day', "date '%s'" % today) }} as age_days,
    state = 'exception' as is_due,
    counterparty,
    {{ money('ours') }},
    {{ money('theirs') }},
    note,
    place
from {{ ('business.' ~ check) | relation }}
where state in ('exception', 'not_due')
{{ 'union all' if not loop.last }}
{%- else %}
select
    {%- for column, type in {
        'check_name': 'string', 'item_key': 'string', 'business_day': 'date', 'cause': 'string',
        'amount': 'decimal(38, 2)', 'currency': 'string', 'age_days': 'bigint', 'is_due': 'boolean',
        'counterparty': 'string', 'ours': 'decimal(38, 2)', 'theirs': 'decimal(38, 2)', 'note': 'string',
        'place': 'string',
    }.items() %}
    cast(null as {{ type }}) as {{ column }}{{ ',' if not loop.last }}
    {%- endfor %}
limit 0
{%- endfor %}
