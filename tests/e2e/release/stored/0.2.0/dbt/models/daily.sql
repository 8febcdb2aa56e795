select day, currency, count(*) as payments, sum(amount) as takings
from {{ ref('fct_payment') }}
group by day, currency
