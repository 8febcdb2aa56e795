{% extends 'entity.sql' %}
{% block grain %}one row per {{ entity.key | join(', ') }}{{ ', at its highest valid ' ~ entity.version if entity.version }}.{% endblock %}
{% block ranking %}
-- Most keys occur once, so each row is first staged as if it were alone.
alone as (

    select
        {{ columns | names }},
        false as _is_stale,
        {{ LINEAGE | names }},
        _is_delete,
        coalesce(_disposition, case when _is_delete then 'deleted' else 'current' end) as _disposition,
        _fault
    from checked

)

select * from alone
{% endblock %}
