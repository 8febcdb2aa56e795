with relations as (
    select database_name, schema_name, table_name, false as is_view, comment from duckdb_tables()
    union all
    select database_name, schema_name, view_name, true, comment from duckdb_views() where not internal
)

select
    schema_name || '.' || table_name as name,
    is_view,
    relations.comment,
    list({'name': column_name, 'type': data_type, 'comment': fields.comment} order by column_index) as columns
from relations
join duckdb_columns() as fields using (database_name, schema_name, table_name)
group by all
