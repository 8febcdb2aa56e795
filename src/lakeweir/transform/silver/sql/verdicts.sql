{% set key, version = entity.key | names, entity.version and entity.version | name %}
{% set same_version = key ~ (', ' ~ version if version else '') %}
{% set rows_of_key = 'filtered' if entity.where else 'repeated' %}
-- New verdicts for the staged rows that turn out not to be alone.
-- Only keys that occur again need the costly windows. A hash finds them, and perhaps a few more.
with repeated_keys as (

{% if version %}
    select
        hash({{ key }}) as _key_hash,
        -- Where no versions tie, what else the rows hold decides nothing.
        count({{ version }}) < count(*) or {{ count_by_last_bits('hash(' ~ version ~ ')') }} < count(*) as _may_tie
{% else %}
    select hash({{ key }}) as _key_hash, true as _may_tie
{% endif %}
    from {{ stage }}
    group by 1
    having count(*) > 1

),

repeated as (

    select
        {{ same_version }}, _delivery, _source_file, _source_row, _is_delete, _may_tie,{{ ' staged.rowid as _row,' if has_rowid }}

        -- What a row is by itself, even if it has been given a verdict before.
        case
            when _disposition in ('retired', 'held', 'excluded') or _fault.reason <> 'CONFLICTING_DUPLICATE' then _disposition
        end as _disposition,
        case
{% if entity.deleted_when %}
            when _is_delete then 'deleted'
{% endif %}
            when _may_tie{{ ' and not _has_unreadable' if version }} then {{ compared | content | hang(12) }}
        end as _content
    from {{ stage }} as staged
    inner join repeated_keys on _key_hash = hash({{ key }})

),

{% if entity.where %}
-- `where` may pick one row of a key from a delivery. If it leaves none, that delivery speaks against the key.
filtered as (

    select
        *,
        _disposition = 'excluded'
            and not bool_or(_disposition is null) over (partition by {{ same_version }}, _delivery) as _is_against
    from repeated

),

{% endif %}
{{ 'tied' if version else 'compared' }} as (

    select
        *,
{% if entity.where %}
        _disposition is null and (
            min(_content) over copies <> max(_content) over copies
            or not _is_delete and coalesce(bool_or(_is_against) over (partition by {{ same_version }}), false)
        ) as _is_conflict,
{% else %}
        _disposition is null and min(_content) over copies <> max(_content) over copies as _is_conflict,
{% endif %}
        row_number() over (
            partition by {{ same_version }}, _disposition order by _delivery, _source_file, _source_row
        ) as _copy
    from {{ rows_of_key }}
{% if version %}
    where _may_tie
{% endif %}
    window copies as (partition by {{ same_version }}, _disposition)

),

{% if version %}
compared as (

    select
        *,
        bool_or(_disposition is null and not _is_conflict) over (partition by {{ key }}, _content) as _has_valid_twin
    from tied
    union all
    select *, false as _is_conflict, 1 as _copy, false as _has_valid_twin from {{ rows_of_key }} where not _may_tie

),

{% endif %}
ranked as (

    select
        *,
{% if version %}
        {{ version }} = max(case when _disposition is null and not _is_conflict{{ " or _disposition = 'excluded'" if entity.where }} then {{ version }} end) over one_key as _is_newest,
        -- A quarantined row may be newer than the one that stands.
        {{ version }} < max(case when _disposition = 'quarantined' or _is_conflict then {{ version }} end) over one_key
            or bool_or(_disposition = 'quarantined' and {{ version }} is null and not _has_valid_twin) over one_key
            as _is_behind
    from compared
    window one_key as (partition by {{ key }})
{% else %}
        true as _is_newest,
        false as _is_behind
    from compared
{% endif %}

)

select
    {{ '_row' if has_rowid else SOURCE_ROW | names }},
    coalesce(not _is_conflict and _is_newest and _copy = 1 and _is_behind, false) as _is_stale,
    case
        when _is_conflict then 'quarantined'
        when _copy > 1 then 'duplicate'
        when not _is_newest then 'superseded'
        when _is_delete then 'deleted'
        else 'current'
    end as _disposition,
    case
        when _is_conflict
            then {{ fault('CONFLICTING_DUPLICATE', none, 'is the key of another row with other values' ~ (' and the same version' if version else ''), entity.key | joined) }}
    end as _fault
from ranked
where ranked._disposition is null and (_is_conflict or _copy > 1 or not _is_newest or _is_behind)
