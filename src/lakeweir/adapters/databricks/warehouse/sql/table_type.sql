select table_type
from information_schema.tables
where table_schema = lower(?) and table_name = lower(?)
