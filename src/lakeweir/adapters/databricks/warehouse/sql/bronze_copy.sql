copy into {{ table | relation }}
from (
    select
        _metadata.file_name as _part
        {%- for name, type in lineage.items() %},
        cast({{ name }} as {{ type }}) as {{ name }}
        {%- endfor %}
        {%- for name in columns %},
        {{ name | quote }}
        {%- endfor %}
    from {{ folder | literal }}
)
fileformat = parquet
files = ({{ parts | map('literal') | join(', ') }})
copy_options ('mergeSchema' = 'true', 'force' = '{{ force | lower }}')
