-- Grain: one row per invoice line, of whatever type.

-- depends_on: {{ ref('dim_date') }}

with lines as (

    select * from {{ ref('transaction_line') }}

),

products as (

    select * from {{ ref('dim_product') }}

),

customers as (

    select * from {{ ref('dim_customer') }}

),

classified as (

    select
        *,
        line_type in ('sale', 'cancellation') as is_trade
    from lines

)

-- Left joins, so that a line with no match fails a gate and does not vanish.
select
    classified._content_hash || '-' || cast(classified._occurrence as string) as line_id,
    classified.invoice,
    {{ weir_business_day('classified.invoiced_at') }} as invoice_date,
    classified.invoiced_at,
    classified.stock_code,
    classified.customer_id,
    customers.customer_key,
    classified.country,
    classified.line_type,
    classified.is_trade,
    products.is_product,
    classified.quantity,
    classified.price,
    classified.amount,
    case when classified.is_trade then classified.amount else 0 end as net_sales,
    'GBP' as currency
from classified
left join products on products.stock_code = classified.stock_code
left join customers
    on customers.customer_id = classified.customer_id
    and classified.invoiced_at >= customers.valid_from
    and classified.invoiced_at < coalesce(customers.valid_to, timestamp '9999-12-31 00:00:00')
