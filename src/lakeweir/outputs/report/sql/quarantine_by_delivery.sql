select entity, _delivery, reason, count(*) as records
from silver.quarantine
group by entity, _delivery, reason
