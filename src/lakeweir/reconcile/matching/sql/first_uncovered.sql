select min({{ place }}) as place
from {{ measure.table | relation }}
where {{ measure.where }}
    and ({{ measure.by.name }}) = ''
    and coalesce({{ measure.by.currency }}, '') = {{ (currency or '') | literal }}
