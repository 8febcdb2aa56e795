{% extends 'entity.sql' %}
{% block grain %}one row per {{ entity.key | join(', ') }}, as the latest snapshot has it.{% endblock %}
{% block ranking %}
{% set key = entity.key | names %}
deliveries as (

    select * from batch.deliveries where entity = {{ name | text }}

),

dated as (

    select
        checked.*,
        deliveries.as_of as _as_of,
        -- A row that is quarantined or resolved still shows that its key was there.
        deliveries.is_counted and coalesce(_disposition, '') <> 'excluded' as _is_present,
        {{ compared | content | hang(8) }} as _content
    from checked
    inner join deliveries on deliveries._delivery = checked._delivery

),

-- A snapshot with an unreadable key may hold any key, and so closes none.
{% if changed %}
-- Nor does an earlier one, or the row would not be current.
{% endif %}
snapshots as (

    select
        as_of,
        min(case when _as_of is null{{ ' and as_of > ' ~ since if changed }} then as_of end) over (
            order by as_of desc rows between unbounded preceding and 1 preceding
        ) as _next_complete,
        max(as_of) over () as _latest
    from (select distinct as_of from deliveries where is_counted) as times
    left join (
        select distinct _as_of from dated where _is_present and ({{ entity.key | map('name') | join(' is null or ') }} is null)
    ) as incomplete on _as_of = as_of

),

compared as (

    select
        *,
        _disposition is null and min(_content) over copies <> max(_content) over copies as _is_conflict,
        row_number() over (
            partition by {{ key }}, _as_of, _disposition order by _delivery, _source_file, _source_row
        ) as _copy
    from dated
    window copies as (partition by {{ key }}, _as_of, _disposition)

),

sightings as (

    select
        {{ key }},
        _as_of,
        bool_or(_disposition is null and not _is_conflict) as _is_valid,
        lead(_as_of) over (partition by {{ key }} order by _as_of) as _next_seen
    from compared
    where _is_present
    group by {{ key }}, _as_of

),

-- Values hold until the key's next valid row, or until a complete snapshot lacks the key.
spans as (

    select
        {{ key }},
        _as_of,
        _latest,
        min(case when _is_valid then _as_of end) over (
            partition by {{ key }} order by _as_of desc rows between unbounded preceding and 1 preceding
        ) as _replaced_at,
        min(case when _next_seen is null or _next_complete < _next_seen then _next_complete end) over (
            partition by {{ key }} order by _as_of desc rows between unbounded preceding and current row
        ) as _closed_at
    from (select sightings.*, _next_complete, _latest from sightings inner join snapshots on snapshots.as_of = _as_of) as seen

),

ranked as (

    select
        *,
        case
            when _disposition is not null then _disposition
            when _is_conflict then 'quarantined'
            when _copy > 1 then 'duplicate'
            when _closed_at < _replaced_at or _closed_at is not null and _replaced_at is null then 'deleted'
            when _replaced_at is not null then 'superseded'
            else 'current'
        end as _outcome
    from compared
    left join spans using ({{ key }}, _as_of)

)

select
    {{ columns | names }},
    _as_of,
    _outcome = 'current' and _as_of < _latest as _is_stale,
    {{ LINEAGE | names }},
    _is_delete,
    case when _outcome in ('superseded', 'deleted') then least(_replaced_at, _closed_at) end as _until,
    _outcome as _disposition,
    case
        when _is_conflict
            then {{ fault('CONFLICTING_DUPLICATE', none, 'is the key of another row of this snapshot, with other values', entity.key | joined) }}
        else _fault
    end as _fault
from ranked
{% endblock %}
