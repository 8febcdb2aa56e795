select id as payment_id, day, amount, currency from {{ ref('payment') }}
