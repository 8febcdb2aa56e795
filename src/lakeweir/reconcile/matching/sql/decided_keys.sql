select {{ range(parts) | numbered('part_') | hash }} as _hash from {{ decided | relation }}
