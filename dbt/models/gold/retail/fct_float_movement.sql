-- Grain: one row per top-up, safe drop or banking. Only a top-up is positive.

with movements as (

    select * from {{ ref('float_movement') }}
    where {{ weir_may_be_touched('moved_at') }}

),

shops as (

    select * from {{ ref('dim_shop') }}

)

select
    movements.shop_id,
    movements.movement_id,
    {{ weir_business_day('movements.moved_at') }} as business_day,
    coalesce(shops.shop_key, 'unknown') as shop_key,
    movements.shift_id,
    movements.bag_reference,
    movements.kind,
    movements.moved_at,
    movements.currency,
    movements.amount,
    movements._delivery,
    movements._source_file,
    movements._source_row
from movements
left join shops
    on shops.shop_id = movements.shop_id
    and movements.moved_at >= shops.valid_from and movements.moved_at < shops.valid_to
