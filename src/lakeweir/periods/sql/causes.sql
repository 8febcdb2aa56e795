{#-
    Why a key's row is not the one that was reported. Every delivered row is in Silver or in `set_aside`,
    typed by today's rules. So today's rules can choose a key's row twice: `before`, from the files that
    counted at the close, and `after`, from those that count now. If both agree, no file is to blame.
-#}
{%- macro as_text(names) -%}
    concat_ws(chr(31), {% for name in names %}coalesce(cast({{ name | quote }} as string), ''){{ ', ' if not loop.last }}{% endfor %})
{%- endmacro -%}

{#- Each delivered row of the entity, with its key and the fate of its file. -#}
{%- macro delivered(source) -%}
    {%- set origin, fates = source.origin, source.fates -%}
    {%- set dating, name = origin.dating, origin.entity | quote -%}
    select
        _delivery, _source_file, _source_row, _disposition, _reason,
        {%- if origin.key %}
        {{ as_text(origin.key) }} as _key,
        {%- else %}
        -- A line is known by its content, and by which repeat of that it is.
        concat_ws(
            chr(31), {{ as_text(origin.columns) }}, {{ "''" if origin.may_overlap else 'coalesce(_original, _delivery)' }},
            cast(row_number() over (
                partition by {{ as_text(origin.columns) }}, _delivery{{ ', _source_file' if origin.may_overlap }} order by _source_file, _source_row
            ) as string)
        ) as _key,
        {%- endif %}
        {%- for parent in origin.parents %}
        {{ as_text(parent.columns) }} as _parent_{{ loop.index0 }},
        {%- endfor %}
        {{ origin.version | quote if origin.version else 0 }} as _version,
        {{ as_text(origin.columns | reject('eq', origin.version)) }} as _content,
        coalesce({{ dating.within(period) if dating and not dating.until else 'true' }}, false) as _is_within,
        coalesce(_fate_of_file, 'same') as _fate
    from ({% include 'delivered_rows.sql' %}) as {{ name }} {{ dating.join if dating }}
    left join (
        values ('', '', '', ''){% for fate in fates %}, ({{ fate | map('literal') | join(', ') }}){% endfor %}
    ) as fates (_of_delivery, _of_file, _fate_of_file, _original) on _of_delivery = _delivery and _of_file = _source_file
{%- endmacro -%}

{#- The rows that could count for each key of `placed`. A snapshot that lacks a key gives it an empty one. -#}
{%- macro candidates(source, placed) -%}
    {%- set origin, snapshots = source.origin, source.snapshots -%}
    select
        _of_key, was_in, is_in, was_retired, _delivery, _source_file, _source_row, _disposition, _reason, _content, _is_within,
        {%- if origin.is_snapshot %}
        _nth as _version, _fate_of_snapshot as _fate, _content is null as _is_deleted
        {%- else %}
        _version, _fate, _disposition = 'deleted' as _is_deleted
        {%- endif %}
    from (
        select
            _key as _of_key, bool_or(is_reported) as was_in, bool_or(is_now) as is_in,
            bool_or(is_reported and _fate = 'retired') as was_retired
        from {{ placed }}
        group by _key
    ) as changed_keys
    {%- if origin.is_snapshot %}
    cross join (
        values (0, '', 'absent'){% for each in snapshots %}, ({{ loop.index }}, {{ each.delivery | literal }}, {{ each.fate | literal }}){% endfor %}
    ) as snapshots (_nth, _snapshot, _fate_of_snapshot)
    {%- endif %}
    left join ({{ delivered(source) }}) as delivered on _key = _of_key{{ ' and _delivery = _snapshot' if origin.is_snapshot }}
{%- endmacro -%}

{#- The cause for each key of `placed`. It is null if the same values count as at the close. -#}
{%- macro causes(source, placed) -%}
    {%- set new = "('late', 'correcting')" -%}
    {%- set only = {'before': "('retired', 'replaced', 'left_out')", 'after': "('late', 'correcting', 'let_in')"} -%}
    select
        _of_key, was_in, is_in, after_delivery, after_source_file, after_source_row,
        case
            when was_retired and after_fate in {{ new }} then 'LATE_ROWS'
            when was_retired then 'RETIRED_DELIVERY'
            when has_resolved and coalesce(after_fate, '') not in {{ new }} then 'DECISION'
            when before_content is not distinct from after_content
                and before_is_within is not distinct from after_is_within then null
            when before_fate = 'retired' and coalesce(after_fate, '') not in {{ new }} then 'RETIRED_DELIVERY'
            when after_fate = 'let_in' or before_fate = 'left_out' then 'DECISION'
            when after_fate = 'late' and (before_content is null or before_fate = 'retired') then 'LATE_ROWS'
            when after_is_within and not before_is_within and not was_in then 'MOVED_IN'
            when before_is_within and not after_is_within and not after_is_deleted and not is_in then 'MOVED_OUT'
            else 'CORRECTED'
        end as _cause
    from (
        select
            _of_key, was_in, is_in, was_retired,
            {%- for side in only %}
            {%- for value in ('fate', 'content', 'is_within', 'is_deleted', 'delivery', 'source_file', 'source_row') %}
            max(case when counts_{{ side }} and {{ side }}_rank = 1 then _{{ value }} end) as {{ side }}_{{ value }},
            {%- endfor %}
            {%- endfor %}
            bool_or(_fate = 'resolved' and _disposition in ('retired', 'quarantined')) as has_resolved
        from (
            select
                *
                {%- for side, fates in only.items() %},
                -- Of two rows with one version, the one whose file has come or gone made the difference.
                row_number() over (
                    partition by _of_key
                    order by counts_{{ side }} desc, _version desc nulls last, _fate in {{ fates }} desc, _delivery, _source_file, _source_row
                ) as {{ side }}_rank
                {%- endfor %}
            from (
                select
                    *
                    {%- for side, fates in only.items() %},
                    -- A row that is resolved, or has a fault of its own, displaces no other.
                    case
                        when _disposition = 'quarantined' and _reason <> 'CONFLICTING_DUPLICATE' then false
                        when _disposition = 'retired' and _fate not in {{ only.before }} then false
                        else _fate in ('same', 'resolved') or _fate in {{ fates }}
                    end as counts_{{ side }}
                    {%- endfor %}
                from ({{ candidates(source, placed) }}) as candidates
            ) as counted
        ) as ranked
        group by _of_key, was_in, is_in, was_retired
    ) as compared
{%- endmacro -%}
