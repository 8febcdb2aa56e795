{#-
    A check's lines, added up by item. Given `spans` of days, only the items with lines on those days.

    Where both sides book an item alike, nearly all agree on each of their days, and are stored only
    as part of each day's total. The others are stored too, and taken off that total again.
    A row is replaced together with all of its `owner`: the hash of its key, or of a total's day.
    Matched items and lines without a key have the owner 0, and are replaced each time.
-#}
{%- from 'weight.sql' import weight -%}
{%- set sifted, party = check.is_booked_alike, check.compares_counterparties -%}
{%- set wanted = 'touched' if sifted or spans else none -%}

{%- macro within(first, last=none) -%}
    {%- if spans -%}
    ({% for since, until in spans %}{{ last or first }} >= date '{{ since }}' and {{ first }} <= date '{{ until }}'{{ ' or ' if not loop.last }}{% endfor %})
    {%- else %}true{% endif -%}
{%- endmacro -%}

{%- macro changed_lines() %}
        {%- for side in sides %}
        select {% include 'line_columns.sql' %}, {{ side.key_parts | hash }} as _hash
        from {{ side.table | relation }}
        where {{ within(side.business_day) }}{% if side.where %} and ({{ side.where }}){% endif %}
        {{ 'union all' if loop.first }}
        {%- endfor %}
{%- endmacro -%}

{#- Lines dated after the cut-off, and those dated too far ahead to be right, settle no earlier ones. -#}
{%- set period %}case when business_day > date '{{ horizon }}' then {{ FAR }} when business_day > date '{{ cut_off }}' then {{ LATER }} else 0 end{% endset -%}
{%- set signed = 'case when is_ours then amount else -amount end' -%}

{#- Each side is added up before the two are compared, so no join can multiply either. -#}
{%- macro added_up(lines, owner, item_key=none, sign='') %}
    select
        {{ owner }} as owner,
        {{ item_key or 'cast(null as string)' }} as item_key,
        {{ period }} as period,
        currency,
        {%- if item_key %}
        case when {{ item_key }} is null then business_day end as only_day,
        {%- else %}
        business_day as only_day,
        {%- endif %}
        {{ 'counterparty' if party else 'max(counterparty)' }} as counterparty,
        coalesce(min(case when is_ours then business_day end), min(business_day)) as business_day,
        min(business_day) as first_day,
        max(business_day) as last_day,
        {{ sign }}count(case when is_ours then 1 end) as our_lines,
        {{ sign }}count(case when not is_ours then 1 end) as their_lines,
        {{ sign }}(count(*) - count(amount)) as empty_lines,
        {{ sign }}coalesce(sum(case when is_ours then amount end), 0) as ours,
        {{ sign }}coalesce(sum(case when not is_ours then amount end), 0) as theirs,
        -- Not ours - theirs: Spark would give up a decimal place to subtract two such wide sums.
        {{ sign }}coalesce(sum({{ signed }}), 0) as amount,
        {{ sign }}coalesce(sum(case when not is_ours then abs(amount) end), 0) as gross,
        {{ 'bool_or(is_matched)' if item_key else 'false' }} as is_matched,
        {{ 'max(place_of_name)' if item_key else 'cast(null as string)' }} as place
    from {{ lines }}
    group by 1, 2, 3, 4, 5{{ ', 6' if party }}
{%- endmacro %}

with
{%- if sifted %}
{%- set part = ['_hash', 'counterparty', 'currency', 'business_day'] %}

-- A part is an item's lines of one counterparty, currency and day. Nearly all parts add up to
-- nothing, so items are first summed in hash buckets. Weights keep one part from cancelling another.
suspect_buckets as (

    select _hash % 65536 as bucket
    from ({{ changed_lines() }}) as changed
    group by 1
    having sum({{ signed }} * {{ weight(part | hash) }}) <> 0 or count(amount) < count(*)

),
{%- endif %}
{%- if wanted %}

touched as (

    select distinct _hash from ({{ changed_lines() }}) as changed
    {%- if sifted %}
    where _hash % 65536 in (select bucket from suspect_buckets)
    group by {{ part | join(', ') }}
    having sum({{ signed }}) <> 0 or count(amount) < count(*)
    {%- endif %}
    {%- if spans %}
    union
    select owner from {{ items | relation }} where {{ within('first_day', 'last_day') }}
    {%- if sifted %}
    union
    -- Lines that agree are part of their item too, if that is listed for another day.
    select _hash from ({{ changed_lines() }}) as changed
    semi join {{ items | relation }} as stored on stored.owner = _hash
    {%- endif %}
    {%- endif %}
    {%- if matches %}
    union
    {% include 'decided_keys.sql' %}
    {%- endif %}

),
{%- endif %}

lines as (

    select *, coalesce(case when not is_matched then key_hash end, 0) as _owner
    from ({% include 'lines.sql' %}) as of_both_sides

),
{%- if sifted %}

parts as (

    select
        *,
        amount is null or sum({{ signed }}) over (partition by _owner, counterparty, currency, business_day) <> 0 as is_uneven
    from lines

),

listed as (

    select *
    from (select *, bool_or(is_uneven) over (partition by _owner) as is_listed from parts) as marked
    where is_listed or _owner = 0

),
{%- endif %}

fresh as (
{{ added_up('listed' if sifted else 'lines', '_owner', 'case when %s <> %d then item_key end' % (period, LATER)) }}
    {%- if sifted %}
    union all
{{ added_up('listed', '_owner', sign='-') }}
    union all
{{ added_up('(%s) as changed' % changed_lines(), ['business_day', '0'] | hash) }}
    {%- endif %}

)

{% if spans -%}
{#- The stored rows of these owners are deleted, and `fresh` takes their place. -#}
select true as is_new, {{ columns | join(', ') }} from fresh
union all
select false, _hash{{ ', null' * (columns | length - 1) }} from (select _hash from touched union select 0) as replaced
{%- else -%}
select {{ columns | join(', ') }} from fresh
{%- endif %}
