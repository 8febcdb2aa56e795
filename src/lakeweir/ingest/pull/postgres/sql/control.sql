select
    count(*) filter (where coalesce({texts}) is not null) as records,    -- an empty row is none
    {newest} as newest,
    array[{currencies}]::text[] as currencies,
    array[{sums}]::numeric[] as sums
from {rows}
group by 3
