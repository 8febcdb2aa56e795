-- Grain: one row per UK day with a sale or a cancellation. Lines without a customer count.

with trade as (

    select * from {{ ref('fct_transaction_line') }} where is_trade

)

select
    invoice_date,
    count(*) as line_count,
    count(distinct case when line_type = 'sale' then invoice end) as orders,
    count(distinct case when line_type = 'sale' then customer_id end) as customers,
    sum(case when line_type = 'sale' then amount else 0 end) as gross_sales,
    sum(case when line_type = 'cancellation' then amount else 0 end) as cancellations,
    sum(net_sales) as net_sales,
    sum(case when customer_id is null then net_sales else 0 end) as net_sales_without_customer,
    currency
from trade
group by invoice_date, currency
