{#- The tokens of a request's values, as the rows spell them. The query holds only their hashes. -#}
select distinct {% for column in hashes %}{{ token[column] }} as {{ column | quote }}{{ ', ' if not loop.last }}{% endfor %}
from {{ ('staging.' ~ entity) | relation }}
where {% for column, hashed in hashes.items() %}{{ folded[column] }} in ({{ hashed | map('literal') | join(', ') }}){{ ' and ' if not loop.last }}{% endfor %}
