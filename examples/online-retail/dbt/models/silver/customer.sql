-- Grain: one row per customer. There is no customer file: all we know comes from the lines.

with lines as (

    select * from {{ ref('transaction_line') }}

),

newest_first as (

    select
        customer_id,
        country,
        invoiced_at,
        row_number() over (partition by customer_id order by invoiced_at desc, country) as recency
    from lines
    where customer_id is not null

)

select
    customer_id,
    max(case when recency = 1 then country end) as country,
    min(invoiced_at) as first_seen_at,
    max(invoiced_at) as last_seen_at
from newest_first
group by customer_id
