-- Grain: one row per business day, operator and currency.
-- Movements only, positive when players gain: balances do not add across days.

select
    business_day,
    operator_id,
    currency,
    count(*) as postings,
    sum(case when amount > 0 then amount else 0 end) as credits,
    sum(case when amount < 0 then -amount else 0 end) as debits,
    sum(case when pocket = 'cash' then amount else 0 end) as cash_movement,
    sum(case when pocket = 'bonus' then amount else 0 end) as bonus_movement,
    sum(case when kind = 'grant' then amount else 0 end) as bonuses_granted
from {{ ref('fct_wallet_txn') }}
where {{ weir_is_touched('business_day') }}
group by business_day, operator_id, currency
