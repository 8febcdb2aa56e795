{#-
    Why a key's row is not the one that was reported. Every delivered row is in Silver or in `set_aside`,
    typed by today's rules. So the row that counted at the close can be compared with the one that counts now.
-#}
{%- macro as_text(names) -%}
    concat_ws(chr(31), {% for name in names %}coalesce(cast({{ name | quote }} as string), ''){{ ', ' if not loop.last }}{% endfor %})
{%- endmacro -%}

{#- Each delivered row of the entity, with its key and the fate of its file. -#}
{%- macro delivered() -%}
    {%- set dating, name = origin.dating, origin.entity | quote -%}
    select
        {{ name }}.*,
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
        {{ dating.within(period) if dating and not dating.until else 'true' }} as _is_within,
        _disposition = 'deleted'{{ ' and ' ~ dating.ended(period) if dating and dating.until }} as _is_deleted,
        coalesce(_fate_of_file, 'same') as _fate
    from ({% include 'delivered_rows.sql' %}) as {{ name }} {{ dating.join if dating }}
    left join (
        values ('', '', '', ''){% for fate in fates %}, ({{ fate | map('literal') | join(', ') }}){% endfor %}
    ) as fates (_of_delivery, _of_file, _fate_of_file, _original) on _of_delivery = _delivery and _of_file = _source_file
    where {{ dating.begun(period) if dating and dating.until else 'true' }}
{%- endmacro -%}

{#- The cause for each key of `placed`. It is null if the same values count as at the close. -#}
{%- macro causes() -%}
    {%- set is_new = "in ('late', 'correcting')" -%}
    {%- set counted = {
        'before': "_fate in ('same', 'resolved', 'retired', 'replaced', 'left_out')",
        'after': "_fate in ('same', 'resolved', 'late', 'correcting', 'let_in')",
    } -%}
    select
        _key as _of_key,
        case
            when before_fate = 'retired' and after_fate {{ is_new }} then 'LATE_ROWS'
            when before_fate = 'retired' then 'RETIRED_DELIVERY'
            when after_fate = 'let_in' or before_fate = 'left_out' then 'DECISION'
            when has_resolved and not after_fate {{ is_new }} then 'DECISION'
            when before_content = after_content and before_is_within is not distinct from after_is_within
                and not after_is_deleted then null
            when before_fate is null and after_fate = 'late' then 'LATE_ROWS'
            when after_is_within and not before_is_within then 'MOVED_IN'
            when before_is_within and not after_is_within and not after_is_deleted then 'MOVED_OUT'
            else 'CORRECTED'
        end as _cause
    from (
        select
            _key,
            {%- for side in counted %}
            {%- for value in ('fate', 'content', 'is_within', 'is_deleted') %}
            max(case when {{ counted[side] }} and {{ side }}_rank = 1 then _{{ value }} end) as {{ side }}_{{ value }},
            {%- endfor %}
            {%- endfor %}
            bool_or(_fate = 'resolved' and _disposition in ('retired', 'quarantined')) as has_resolved
        from (
            select
                _key, _fate, _disposition, _is_within, _is_deleted,
                {%- for side, condition in counted.items() %}
                row_number() over (
                    partition by _key
                    order by {{ condition }} desc,{{ ' %s desc nulls last,' % (origin.version | quote) if origin.version }}
                        _fate {{ is_new }} desc, _disposition = 'current' desc, _delivery, _source_file, _source_row
                ) as {{ side }}_rank,
                {%- endfor %}
                {{ as_text(origin.columns | reject('eq', origin.version)) }} as _content
            from ({{ delivered() }}) as delivered
            semi join placed on placed._key = delivered._key
        ) as ranked
        group by _key
    ) as compared
{%- endmacro -%}
