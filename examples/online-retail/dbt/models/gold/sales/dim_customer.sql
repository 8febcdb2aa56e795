-- Grain: one row per customer and unbroken stay in a country (a type 2 dimension).
-- History follows the time on the invoice, so a late file lands in its proper place.

with lines as (

    select * from {{ ref('transaction_line') }}

),

customers as (

    select * from {{ ref('customer') }}

),

-- Two countries at one moment would give a stay of no length, so the first by name stands.
sightings as (

    select
        customer_id,
        invoiced_at as seen_at,
        min(country) as country
    from lines
    where customer_id is not null
    group by customer_id, invoiced_at

),

with_previous as (

    select
        *,
        lag(country) over (partition by customer_id order by seen_at) as previous_country
    from sightings

),

stays as (

    select
        customer_id,
        country,
        seen_at as valid_from,
        lead(seen_at) over (partition by customer_id order by seen_at) as valid_to
    from with_previous
    where country is distinct from previous_country

)

select
    md5(cast(stays.customer_id as string) || ' ' || cast(stays.valid_from as string)) as customer_key,
    stays.customer_id,
    stays.country,
    customers.country as current_country,
    stays.valid_from,
    stays.valid_to,
    stays.valid_to is null as is_current
from stays
inner join customers on customers.customer_id = stays.customer_id
