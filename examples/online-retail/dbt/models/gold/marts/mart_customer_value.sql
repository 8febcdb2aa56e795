-- Grain: one row per customer with a sale or a cancellation. Lines without a customer do not count.

with trade as (

    select * from {{ ref('fct_transaction_line') }} where is_trade and customer_id is not null

),

customers as (

    select * from {{ ref('dim_customer') }} where is_current

),

totals as (

    select
        customer_id,
        min(case when line_type = 'sale' then invoice_date end) as first_order_date,
        max(case when line_type = 'sale' then invoice_date end) as last_order_date,
        count(*) as line_count,
        count(distinct case when line_type = 'sale' then invoice end) as orders,
        sum(case when line_type = 'sale' then amount else 0 end) as gross_sales,
        sum(case when line_type = 'cancellation' then amount else 0 end) as cancellations,
        sum(net_sales) as net_sales,
        currency
    from trade
    group by customer_id, currency

)

select
    totals.customer_id,
    customers.country,
    {{ month_start('totals.first_order_date') }} as cohort_month,
    totals.first_order_date,
    totals.last_order_date,
    totals.line_count,
    totals.orders,
    totals.gross_sales,
    totals.cancellations,
    totals.net_sales,
    totals.currency
from totals
inner join customers on customers.customer_id = totals.customer_id
