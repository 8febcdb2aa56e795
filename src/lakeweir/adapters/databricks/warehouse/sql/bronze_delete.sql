delete from {{ table | relation }}
where _part in ({{ parts | map('literal') | join(', ') }}){{ ' or _part is null' if '' in parts }}
