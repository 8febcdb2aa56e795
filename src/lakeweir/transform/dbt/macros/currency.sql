{#
    Converting to the reporting currency. DuckDB divides decimals as floats, and Spark rounds a wide
    product to six places, so the arithmetic is on whole numbers. Each result is cut off one place
    beyond the minor unit, which loses nothing that rounding needs, and is then rounded once.
#}


{#
    A query of `rows`, which names a CTE or a table, with `exchange_rate`, `exchange_rate_day` and
    the columns of `meta.converts` added.
#}
{% macro weir_convert(rows) %}
    {% set reporting = weir_reporting_currency() %}
    {% if not reporting %}
        {% do exceptions.raise_compiler_error('weir_convert() needs reporting_currency in weir.yml.') %}
    {% endif %}
    {% set rates = ref(reporting.rates) %}
    {% if not execute %}
        {{ return('select * from ' ~ rows) }}
    {% endif %}
    {% if not model.config.meta.get('converts') %}
        {% do exceptions.raise_compiler_error('Say under meta.converts what weir_convert() is to convert.') %}
    {% endif %}
    {% set day, currency = weir_rate_for() %}
    select
        rated.*
        {%- for name, amount in model.config.meta.converts.items() %},
        {{ weir_at_rate(weir_list([amount], 'rated'), 'rated.exchange_rate', reporting) }} as {{ adapter.quote(name) }}
        {%- endfor %}
    from (
        select
            unconverted.*,
            case
                when upper({{ weir_list([currency], 'unconverted') }}) = '{{ reporting.code }}' then 1
                else rates.rate
            end as exchange_rate,
            rates.rate_day as exchange_rate_day
        from {{ rows }} as unconverted
        left join ({{ weir_daily_rates(rates, reporting) }}) as rates
            on rates.currency = upper({{ weir_list([currency], 'unconverted') }})
            and rates.day = {{ weir_list([day], 'unconverted') }}
    ) as rated
{% endmacro %}


{# The names of this model's day and currency columns, which choose a row's rate. #}
{% macro weir_rate_for() %}
    {% set given = model.config.meta.rate_for %}
    {% set given = {'day': given} if given is string else given %}
    {{ return([given.day, given.get('currency') or 'currency']) }}
{% endmacro %}


{# One row for each currency and day that has a rate: its own, or the latest that may be carried. #}
{% macro weir_daily_rates(rates, reporting) %}
    {% set day, currency, rate = adapter.quote(reporting.day), adapter.quote(reporting.currency), adapter.quote(reporting.rate) %}
    select currency, day, rate, rate_day
    from (
        select
            quotes.{{ currency }} as currency,
            quotes.{{ day }} + ages.age as day,
            quotes.{{ rate }} as rate,
            quotes.{{ day }} as rate_day,
            row_number() over (partition by quotes.{{ currency }}, quotes.{{ day }} + ages.age order by ages.age) as nth
        from {{ rates }} as quotes
        cross join (values ({{ range(reporting.carry_days + 1) | join('), (') }})) as ages (age)
        where quotes.{{ rate }} > 0 and quotes.{{ currency }} <> '{{ reporting.code }}'
    ) as carried
    where nth = 1
{% endmacro %}


{# An amount at a rate, rounded half away from zero, as a cast does on both engines. #}
{% macro weir_at_rate(amount, rate, reporting) %}
    {% set amount, rate, places = weir_trillionths(amount), weir_trillionths(rate), reporting.decimals + 1 %}
    {% if reporting.divides %}
        {% set dividend = '(' ~ amount ~ ' * ' ~ 10 ** places ~ ')' %}
        {% set quotient = weir_per_engine(
            'cast(' ~ dividend ~ ' as hugeint) // cast(' ~ rate ~ ' as hugeint)',
            '(' ~ dividend ~ ' - ' ~ dividend ~ ' % ' ~ rate ~ ') / ' ~ rate
        ) %}
        {% set cut = 'cast(' ~ quotient ~ ' as decimal(20, 0)) * 0.' ~ '0' * (places - 1) ~ '1' %}
    {% else %}
        {% set product = '(' ~ amount ~ ' * ' ~ rate ~ ')' %}
        {% set excess = product ~ " % cast('" ~ 10 ** (24 - places) ~ "' as decimal(38, 0))" %}
        {% set cut = '(' ~ product ~ ' - ' ~ excess ~ ') * 0.' ~ '0' * 23 ~ '1' %}
    {% endif %}
    {{ return('cast(' ~ cut ~ ' as decimal(18, ' ~ reporting.decimals ~ '))') }}
{% endmacro %}


{# A decimal as a whole number. The rules allow twelve places at most. #}
{% macro weir_trillionths(number) %}
    {{ return('cast(cast(' ~ number ~ ' as decimal(26, 12)) * 1000000000000 as decimal(26, 0))') }}
{% endmacro %}


{# The gates of a model that converts: its day is a date, and each amount has been converted. #}
{% macro weir_rate_gates(stage, rows) %}
    {% set converts = model.config.meta.get('converts') %}
    {% if not converts %}
        {{ return([]) }}
    {% endif %}
    {% set day, currency = weir_rate_for() %}
    {% set failures %}
        select
            'no rate for ' || coalesce(upper({{ adapter.quote(currency) }}), 'an empty currency')
            || ' on ' || coalesce(cast({{ adapter.quote(day) }} as string), 'an empty day') as example
        from {{ rows }} as candidate
        where {% for name, amount in converts.items() -%}
            ({{ adapter.quote(amount) }} is not null and {{ adapter.quote(name) }} is null){{ ' or ' if not loop.last }}
        {%- endfor %}
    {% endset %}
    {{ return(
        weir_day_is_a_date(stage, day, 'rate_for')
        or [{'name': 'has_exchange_rate', 'severity': 'error', 'failures': failures}]
    ) }}
{% endmacro %}
