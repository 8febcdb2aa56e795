{#- The rows with a wrong rate or a wrong converted amount, counted by fault. -#}
{%- macro trillionths(number) -%}
cast(cast({{ number }} as decimal(26, 12)) * {{ 10 ** 12 }} as decimal(38, 0))
{%- endmacro -%}
{%- set places = reporting.decimals -%}

with facts as (

    select
        {{ currency }} as currency,
        {{ day | quote }} as day,
        {{ amount | quote }} as amount,
        {{ converted | quote }} as converted,
        exchange_rate,
        exchange_rate_day
    from {{ table | relation }}
    where {{ amount | quote }} is not null or {{ converted | quote }} is not null

),

rates as (

    select
        {{ reporting.currency | quote }} as currency,
        {{ reporting.day | quote }} as day,
        {{ reporting.rate | quote }} as rate
    from {{ ('silver.' ~ reporting.rates) | relation }}
    where {{ reporting.rate | quote }} > 0

),

latest as (

    select needed.currency, needed.day, max(rates.day) as rate_day
    from (select distinct currency, day from facts) as needed
    inner join rates on rates.currency = needed.currency
    where {{ days_between('rates.day', 'needed.day') }} between 0 and {{ reporting.carry_days }}
    group by needed.currency, needed.day

),

-- In minor units and without its sign, the exact result is dividend / divisor.
fractions as (

    select
        facts.currency,
        facts.day,
        case
            when facts.currency = {{ reporting.code | literal }} then exchange_rate = 1
            else exchange_rate = rates.rate and exchange_rate_day = rates.day
        end as has_its_rate,
        converted = cast(converted as decimal(18, {{ places }})) as is_rounded,
        cast(cast(case when amount < 0 then -converted else converted end as decimal(24, 4)) * {{ 10 ** places }} as decimal(38, 0)) as stated,
        {%- if reporting.divides %}
        {{ trillionths('abs(amount)') }} * {{ 10 ** places }} as dividend,
        {{ trillionths('exchange_rate') }} as divisor
        {%- else %}
        {{ trillionths('abs(amount)') }} * {{ trillionths('exchange_rate') }} as dividend,
        cast('{{ 10 ** (24 - places) }}' as decimal(38, 0)) as divisor
        {%- endif %}
    from facts
    left join latest on latest.currency = facts.currency and latest.day = facts.day
    left join rates on rates.currency = latest.currency and rates.day = latest.rate_day

),

-- Rounded half away from zero, a result is at most half a unit over, and less than half a unit under.
judged as (

    select
        concat_ws(' on ', currency, cast(day as string)) as example,
        case
            when not coalesce(has_its_rate, false) then 'rate'
            when not coalesce(
                is_rounded and 2 * (stated * divisor - dividend) between 1 - divisor and divisor, false
            ) then 'amount'
        end as fault
    from fractions

)

select fault, count(*) as records, min(example) as example
from judged
where fault is not null
group by fault
order by fault desc
