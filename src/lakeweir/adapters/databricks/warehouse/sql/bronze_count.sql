-- Rows that somebody else put here have no part.
select coalesce(_part, '') as part, count(*) as records
from {{ table | relation }}
group by 1
