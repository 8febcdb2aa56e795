{#- Ends a query whose CTE `differences` has cause, item, amount, note and place. -#}
select *
from (
    select
        *,
        sum(amount) over (partition by cause) as total,
        count(*) over (partition by cause) as items,
        row_number() over (partition by cause order by abs(amount) desc, item nulls last, place nulls last, note nulls last) as nth
    from differences
) as ranked
where nth <= {{ limit }}
order by cause, nth
