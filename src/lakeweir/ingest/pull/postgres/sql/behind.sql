select count(*) from {table} where {column} < {position}
