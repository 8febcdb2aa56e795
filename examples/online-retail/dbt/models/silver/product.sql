-- Grain: one row per stock code, under the description that most of its lines carry.

with lines as (

    select * from {{ ref('transaction_line') }}

),

codes as (

    select
        stock_code,
        min(invoiced_at) as first_seen_at,
        max(invoiced_at) as last_seen_at
    from lines
    group by stock_code

),

-- On a line without a price, the description is a stockroom note such as "damaged".
descriptions as (

    select
        stock_code,
        description,
        count(*) as uses
    from lines
    where description is not null and price <> 0
    group by stock_code, description

),

ranked as (

    select
        *,
        row_number() over (partition by stock_code order by uses desc, description) as popularity
    from descriptions

)

select
    codes.stock_code,
    ranked.description,
    codes.first_seen_at,
    codes.last_seen_at
from codes
left join ranked on ranked.stock_code = codes.stock_code and ranked.popularity = 1
