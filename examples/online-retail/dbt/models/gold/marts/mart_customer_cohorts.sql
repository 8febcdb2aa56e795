-- Grain: one row per cohort and month in which it ordered. A cohort is the month of a first order.
-- Only sales count: a cancellation is not a customer coming back.

with sales as (

    select * from {{ ref('fct_transaction_line') }} where line_type = 'sale'

),

customers as (

    select * from {{ ref('mart_customer_value') }}

),

cohorts as (

    select
        cohort_month,
        count(*) as cohort_size
    from customers
    group by cohort_month

),

-- The join leaves out lines without a customer.
cohort_sales as (

    select
        sales.*,
        customers.cohort_month,
        {{ month_start('sales.invoice_date') }} as order_month
    from sales
    inner join customers on customers.customer_id = sales.customer_id

),

activity as (

    select
        cohort_month,
        order_month,
        count(distinct customer_id) as active_customers,
        count(*) as line_count,
        count(distinct invoice) as orders,
        sum(amount) as gross_sales,
        currency
    from cohort_sales
    group by cohort_month, order_month, currency

)

select
    activity.cohort_month,
    activity.order_month,
    {{ months_apart('activity.cohort_month', 'activity.order_month') }} as months_since_first_order,
    cohorts.cohort_size,
    activity.active_customers,
    activity.line_count,
    activity.orders,
    activity.gross_sales,
    activity.currency
from activity
inner join cohorts on cohorts.cohort_month = activity.cohort_month
