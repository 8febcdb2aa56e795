select
    count(*) filter (where coalesce({texts}) is not null) as records,    -- not empty rows
    {newest} as newest,
    array[{currencies}]::text[] as currencies,
    array[{sums}]::numeric[] as sums
from {rows}
group by 3
