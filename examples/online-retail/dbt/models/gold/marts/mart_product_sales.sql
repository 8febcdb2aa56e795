-- Grain: one row per product that was sold or cancelled. Postage and fees are left out.

with trade as (

    select * from {{ ref('fct_transaction_line') }} where is_trade and is_product

),

products as (

    select * from {{ ref('dim_product') }}

),

totals as (

    select
        stock_code,
        count(*) as line_count,
        count(distinct case when line_type = 'sale' then invoice end) as orders,
        cast(sum(quantity) as bigint) as net_units,
        sum(case when line_type = 'sale' then amount else 0 end) as gross_sales,
        sum(case when line_type = 'cancellation' then amount else 0 end) as cancellations,
        sum(net_sales) as net_sales,
        currency
    from trade
    group by stock_code, currency

)

select
    totals.stock_code,
    products.description,
    rank() over (order by totals.net_sales desc) as sales_rank,
    totals.line_count,
    totals.orders,
    totals.net_units,
    totals.gross_sales,
    totals.cancellations,
    totals.net_sales,
    totals.currency
from totals
inner join products on products.stock_code = totals.stock_code
