-- Grain: one row per stock code. Postage, fees and the like have one too, but are not products.

with products as (

    select * from {{ ref('product') }}

),

non_product_codes as (

    select * from {{ ref('non_product_codes') }}

),

categorised as (

    select
        products.*,
        case
            when non_product_codes.category is not null then non_product_codes.category
            when products.stock_code like 'GIFT%' then 'voucher'
            else 'product'
        end as category
    from products
    left join non_product_codes on non_product_codes.stock_code = products.stock_code

)

select
    stock_code,
    description,
    category,
    category = 'product' as is_product,
    first_seen_at,
    last_seen_at
from categorised
