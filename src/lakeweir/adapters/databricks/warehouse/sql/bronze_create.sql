-- The clustering columns come first, because only the first 32 get statistics.
create table if not exists {{ table | relation }} (
    _part string
    {%- for name, type in lineage.items() %},
    {{ name }} {{ type }}
    {%- endfor %}
    {%- for name in columns %},
    {{ name | quote }} string
    {%- endfor %}
)
cluster by (_delivery, _part)
