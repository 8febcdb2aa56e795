select table_schema, table_name
from information_schema.tables
where table_type = 'MANAGED' and data_source_format = 'DELTA'
order by table_schema, table_name
