select min({{ column | quote }}) as earliest, max({{ column | quote }}) as latest
from {{ ('silver.' ~ entity) | relation }}
