{#-
    The rows that make one table's figures differ from those reported, each with its cause.
    `sides` has the table as it was reported and as it is now, each with the relations that it reads.
-#}
{%- from 'causes.sql' import delivered, causes with context -%}
{%- from 'parents.sql' import parent_queries, parent_causes with context -%}
{%- set origin = source and source.origin -%}
{%- set place = {'delivery': '_line_delivery', 'file': '_line_source_file', 'row': '_line_source_row'} -%}
{%- set figures = range(columns | length) -%}

{%- macro unrolled(steps, relations) -%}
    {%- set step = steps[-1] -%}
    select {% for name, value in step.columns.items() %}{{ value }} as {{ name | quote }}{{ ', ' if not loop.last }}{% endfor %}
    from {{ '(%s)' % unrolled(steps[:-1], relations) if steps[1:] else relations[step.table] }} as {{ step.table.partition('.')[2] | quote }}
    where {{ step.where or 'true' }}
{%- endmacro -%}

with lines as (

    {%- for table, relations in sides %}
    {%- set is_now = not loop.first %}
    {%- for steps in table.traces %}
    {{ 'union all' if is_now or not loop.first }}
    select
        {{ is_now | lower }} as is_now, {{ place.values() | join(', ') }}, _line_label, _line_rate, _line_quote
        {%- for column in columns %},
        cast({{ 0 if column not in table.amounts else 1 if column == 'rows' else 'coalesce(%s, 0)' % (column | quote) }} as decimal(38, 14)) as amount_{{ loop.index0 }},
        {{ ('_currency_' ~ column) | quote if column in table.amounts else 'cast(null as string)' }} as currency_{{ loop.index0 }}
        {%- endfor %}
    from ({{ unrolled(steps, relations) }}) as unrolled
    where {{ table.dating.within(period) if steps[1:] else '_in_period' }}
    {%- endfor %}
    {%- endfor %}

),

-- A line that still comes from the same row, with the same amounts, drops out here.
changed as (

    select *
    from (
        select
            {{ place.values() | join(', ') }}, _line_label,
            {%- for at in figures %}
            currency_{{ at }},
            sum(case when not is_now then amount_{{ at }} else 0 end) as reported_{{ at }},
            sum(case when is_now then amount_{{ at }} else 0 end) as now_{{ at }},
            {%- endfor %}
            bool_or(not is_now) as is_reported,
            bool_or(is_now) as is_now,
            {%- for name in ('rate', 'quote') %}
            max(case when not is_now then _line_{{ name }} end) as reported_{{ name }},
            max(case when is_now then _line_{{ name }} end) as now_{{ name }}{{ ',' if loop.first }}
            {%- endfor %}
        from lines
        group by {{ place.values() | join(', ') }}, _line_label{% for at in figures %}, currency_{{ at }}{% endfor %}
    ) as paired
    where {% for at in figures %}reported_{{ at }} <> now_{{ at }}{{ ' or ' if not loop.last }}{% endfor %}

),

{%- if origin %}

placed as (

    select changed.*, _key, _fate
    from changed
    left join ({{ delivered(source) }}) as delivered
        on _delivery = _line_delivery and _source_file = _line_source_file and _source_row = _line_source_row

),

own_causes as ({{ causes(source, 'placed') }}),
{%- if source.parents %}

own_asked as (

    select _of_key as _line_key, _of_key as _key, was_in as is_reported, is_in as is_now
    from own_causes
    where _cause is null and was_in <> is_in

),
{{ parent_queries(source) }}

inherited as (

    select *, row_number() over (partition by _line_key order by _parent, _cause) as _nearness
    from ({{ parent_causes(source) }}) as of_parents

),
{%- endif %}

caused as (

    select
        placed.*,
        {%- for name in ('after_delivery', 'after_source_file', 'after_source_row', '_cause') %}
        {%- set value = 'case when _line_key is null then own.%s else inherited.%s end' % (name, name) if source.parents else name %}
        {%- if loop.last %}
        case when _fate = 'retired' then 'RETIRED_DELIVERY' else {{ value }} end as cause
        {%- else %}
        {{ value }} as {{ name }},
        {%- endif %}
        {%- endfor %}
    from placed
    left join own_causes as own on own._of_key = placed._key
    {%- if source.parents %}
    left join inherited on _line_key = placed._key and _nearness = 1
    {%- endif %}

),
{%- else %}

caused as (

    select *, cast(null as string) as _key, cast(null as string) as cause from changed

),
{%- endif %}

by_key as (

    select
        nth,
        currency,
        case when nth in (-1{% for column in columns %}{{ ', %d' % loop.index0 if column in still_reported }}{% endfor %}) then cause end as cause,
        max({{ "replace(_key, chr(31), '/')" if origin and origin.key else '_line_label' }}) as item_key,
        {%- for side in ('reported', 'now') %}
        sum({{ side }}) as {{ side }},
        max(case when is_{{ side }} then {{ side }}_quote end) as {{ side }}_quote,
        max(case when is_{{ side }} then {{ side }}_rate end) as {{ side }}_rate{% for name, column in place.items() %},
        max(case
            when is_{{ side }} then {{ column }}
            {%- if origin and side == 'now' %}
            -- A row that has left the figure leads to the row that took it out.
            when cause in ('MOVED_OUT', 'CORRECTED') then {{ column.replace('_line', 'after') }}
            {%- endif %}
        end) as {{ side }}_{{ name }}{% endfor %}{{ ',' if loop.first }}
        {%- endfor %}
    from (
        select
            caused.*,
            nth
            {%- for name in ('currency', 'reported', 'now') %},
            case nth{% for at in figures %} when {{ at }} then {{ name }}_{{ at }}{% endfor %} end as {{ name }}
            {%- endfor %}
        from caused
        cross join (values {% for at in figures %}({{ at }}){{ ', ' if not loop.last }}{% endfor %}) as figures (nth)
    ) as by_figure
    group by 1, 2, 3, coalesce(_key, _line_label, concat_ws('/', _line_delivery, _line_source_file, cast(_line_source_row as string)))

),

explained as (

    select
        *,
        case
            when cause is not null then cause
            {%- for column in columns %}{% if column in converted %}
            when nth = {{ loop.index0 }} and reported_rate <> now_rate then 'RATE_CHANGED'
            {%- endif %}{% endfor %}
            else '{{ otherwise }}'
        end as explanation
    from by_key
    where reported <> now

)

select *
from (
    select
        nth, currency, explanation as cause, item_key, reported, now,
        {%- for side in ('reported', 'now') %}{% for name in ['rate', 'quote'] + place | list %} {{ side }}_{{ name }},{% endfor %}{% endfor %}
        sum(reported) over part as all_reported,
        sum(now) over part as all_now,
        count(*) over part as items,
        row_number() over (
            partition by nth, currency, explanation
            order by abs(now - reported) desc, item_key, coalesce(now_delivery, reported_delivery), coalesce(now_row, reported_row)
        ) as by_size
    from explained
    window part as (partition by nth, currency, explanation)
) as ranked
{%- for side, (relation, quote) in rates.items() %}
left join (
    select
        {{ quote }} as _{{ side }}_quote
        {%- for name, column in place.items() %}, {{ column.removeprefix('_line') }} as {{ side }}_rate_{{ name }}{% endfor %}
    from {{ relation }} as rates
) as {{ side }}_rates on _{{ side }}_quote = {{ side }}_quote
{%- endfor %}
where by_size <= {{ limit }}
order by by_size
