{# A snapshot's history. With `since`, only the ends of the stretches that reach beyond that time. #}
{% set key, kept = entity.key | names, (columns + ['_is_stale'] + LINEAGE | list) | names %}
-- One row per {{ entity.key | join(', ') }} and stretch of time in which its values did not change.
-- Time is the snapshots' as-of time, never their arrival. `_valid_to` is null while a row is open.
with versions as (

    select {{ kept }}, _as_of, cast(null as timestamp) as _until
    from {{ silver }}

    union all

    select {{ kept }}, _as_of, _until
    from {{ set_aside }}
    where _disposition in ('superseded', 'deleted'){{ ' and _until > ' ~ since if since }}

),

described as (

    select
        *,
        {{ compared | content | hang(8) }} as _content
    from versions

),

marked as (

    select
        *,
        coalesce(lag(_content) over in_time <> _content or lag(_until) over in_time <> _as_of, true) as _is_first
    from described
    window in_time as (partition by {{ key }} order by _as_of)

),

stretches as (

    select *, sum(cast(_is_first as int)) over (partition by {{ key }} order by _as_of) as _stretch
    from marked

),

measured as (

    select
        *,
        bool_or(_is_stale) over stretch as _ends_stale,
        case when not bool_or(_until is null) over stretch then max(_until) over stretch end as _valid_to
    from stretches
    window stretch as (partition by {{ key }}, _stretch)

)

select
{% for column in entity.columns %}
    {{ column | name }},
{% endfor %}
    _as_of as _valid_from,
    _valid_to,
    _ends_stale as _is_stale,
    {{ LINEAGE | names }}
from measured
where _is_first
