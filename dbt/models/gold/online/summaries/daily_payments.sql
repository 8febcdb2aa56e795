-- Grain: one row per business day, operator and currency.
-- Net deposits are deposits less withdrawals, refunds and chargebacks. They are not revenue.

with payments as (

    select *, case when status = 'completed' then abs(signed_amount) else 0 end as moved
    from {{ ref('fct_payment') }}
    where {{ weir_is_touched('business_day') }}

),

days as (

    select
        business_day,
        operator_id,
        currency,
        count(*) as payments,
        count(case when status = 'declined' then 1 end) as declined_payments,
        sum(case when kind = 'deposit' then moved else 0 end) as deposits,
        sum(case when kind = 'withdrawal' then moved else 0 end) as withdrawals,
        sum(case when kind = 'refund' then moved else 0 end) as refunds,
        sum(case when kind = 'chargeback' then moved else 0 end) as chargebacks
    from payments
    group by business_day, operator_id, currency

)

select *, deposits - withdrawals - refunds - chargebacks as net_deposits
from days
