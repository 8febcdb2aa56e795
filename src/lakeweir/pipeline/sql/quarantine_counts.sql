select entity, reason, count(*) as records
from silver.quarantine
group by entity, reason
order by entity, reason
