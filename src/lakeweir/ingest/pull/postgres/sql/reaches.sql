select exists (select from {table} where {column} >= {position})
