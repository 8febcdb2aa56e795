{% extends 'entity.sql' %}
{% block grain %}{% if entity.files_overlap %}one row per line, known by its content and by which repeat of it in a file it is.{% else %}one row per delivered line.{% endif %}{% endblock %}
{% block ranking %}
{% if entity.files_overlap %}
-- Repeats inside a file are real. The second copy in one file is the second copy in another.
numbered as (

    select
        *,
        case when _disposition is null then row_number() over (
            partition by _content_hash, _delivery, _source_file, _disposition order by _source_row
        ) end as _occurrence
    from checked

),

ranked as (

    select
        *,
        row_number() over (
            partition by _content_hash, _occurrence order by _delivery, _source_file, _source_row
        ) as _copy
    from numbered

)
{% else %}
{% if entity.files_overlap is none %}
-- A delivery that shares a line with another is held, so no line is a copy of another.
{% else %}
-- Files never overlap, so no line is a copy of another.
{% endif %}
ranked as (

    select *, 1 as _copy from checked

)
{% endif %}

select
    {{ columns | names }},
{% if entity.files_overlap %}
    _occurrence,
{% endif %}
    false as _is_stale,
    {{ LINEAGE | names }},
    _is_delete,
    coalesce(_disposition, case when _copy > 1 then 'duplicate' else 'current' end) as _disposition,
    _fault
from ranked
{% endblock %}
