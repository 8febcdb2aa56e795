-- Grain: one row per day, for each whole calendar year from the first line to the last.

with lines as (

    select * from {{ ref('transaction_line') }}

),

bounds as (

    select
        make_date(year({{ weir_business_day('min(invoiced_at)') }}), 1, 1) as first_date,
        make_date(year({{ weir_business_day('max(invoiced_at)') }}), 12, 31) as last_date
    from lines

),

days as (

    {{ weir_days('bounds', 'first_date', 'last_date') }}

)

select
    day as calendar_date,
    year(day) as calendar_year,
    quarter(day) as calendar_quarter,
    month(day) as calendar_month,
    {{ month_start('day') }} as month_start,
    {{ month_name('day') }} as month_name,
    {{ iso_weekday('day') }} as iso_weekday,
    {{ day_name('day') }} as day_name,
    {{ iso_weekday('day') }} >= 6 as is_weekend
from days
