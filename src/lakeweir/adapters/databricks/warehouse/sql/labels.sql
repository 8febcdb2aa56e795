{#- Every comment, tag and mask, in one statement. A table's own have no column. -#}
select table_schema, table_name, 'table' as part, cast(null as string) as column_name, -1 as position, table_type as kind, comment as text
from information_schema.tables
where table_schema <> 'information_schema'
union all
select table_schema, table_name, 'column', column_name, ordinal_position, full_data_type, comment
from information_schema.columns
where table_schema <> 'information_schema'
union all
select schema_name, table_name, 'tag', cast(null as string), -1, tag_name, tag_value
from information_schema.table_tags
union all
select schema_name, table_name, 'tag', column_name, -1, tag_name, tag_value
from information_schema.column_tags
union all
select table_schema, table_name, 'mask', column_name, -1, mask_name, cast(null as string)
from information_schema.column_masks
order by table_schema, table_name, position
