{%- set upstream = sides | map(attribute='upstream') | sum(start=()) -%}
{%- set party = ', counterparty' if check.compares_counterparties else '' -%}
{%- set causes = check.causes -%}
{%- set differs = '(items.item_key is not null and (ours <> theirs or empty_lines > 0))' -%}

{%- macro among(days) -%}
    {% if days %}business_day in (date '{{ days | join("', date '") }}'){% else %}false{% endif %}
{%- endmacro -%}

{%- macro ours_could_hold(reach) -%}
    case when our_lines = 0 then {{ among(reach.ours_with_lag) }} else {{ among(reach.ours) }} end
{%- endmacro -%}

-- One row for each item that differs, or that someone matched. The others are folded into one row
-- for each counterparty, currency and day, which has no key. So are the lines after the cut-off.
with
{%- if allocated %} moved as (

    -- Money that a line or a match allocates to other items leaves one and comes to another.
    select
        item_key, currency, counterparty, business_day, period, our_lines, empty_lines, ours, gross, is_matched, place,
        case when _by is not null and theirs <> _by then greatest(their_lines, 1) else their_lines end as their_lines,
        theirs - coalesce(_by, 0) as theirs,
        amount + coalesce(_by, 0) as amount
    from {{ items | relation }}
    left join (select _key, _currency, _party, cast(_by as {{ money_type }}) as _by from {{ allocated | relation }}) as allocated
        on _key = item_key and period = 0 and _currency = coalesce(currency, '')
        {%- if party %} and _party = coalesce(counterparty, ''){% endif %}

),
{%- endif %} folded as (

    select
        case when {{ differs }} or is_matched then item_key end as item_key,
        {{ differs }} as differs,
        currency,
        counterparty,
        business_day,
        period,
        {%- for figure in ('our_lines', 'their_lines', 'empty_lines', 'ours', 'theirs', 'amount', 'gross') %}
        sum({{ figure }}) as {{ figure }},
        {%- endfor %}
        max(case when {{ differs }} or is_matched then place end) as place
    from {{ 'moved' if allocated else items | relation }} as items
    group by 1, 2, 3, 4, 5, 6
    having sum(items.our_lines) + sum(items.their_lines) > 0

),

-- An item has one row. Its lines that are far ahead are shown only if the others leave nothing open.
shown as (

    select *
    from (
        select
            *,
            bool_or(period = {{ FAR }}) over (partition by item_key, currency{{ party }}) as is_far_ahead,
            row_number() over (partition by item_key, currency{{ party }} order by differs desc, period) as nth
        from folded
    ) as ranked
    where nth = 1 or item_key is null

)
{%- for source in upstream %},

-- A quarantined row explains nothing once its key has a current row that is fresh.
upstream_{{ loop.index }} as (

    {% include 'quarantined.sql' %}

)
{%- endfor %},

diagnosed as (

    select
        shown.*,
        count(case when differs then 1 end) over (partition by item_key{{ party }}) > 1 as in_two_currencies,
        (our_lines = 0 or their_lines = 0)
            and bool_or(differs and our_lines = 0) over (partition by item_key)
            and bool_or(differs and their_lines = 0) over (partition by item_key) as is_elsewhere,
        sign(ours) * sign(theirs) < 0 as is_opposite,
        our_lines > 0 and (their_lines = 0 or abs(theirs) < abs(ours)) as they_lack,
        {#- Only rows whose amounts could close the break explain it. #}
        {%- for source in upstream %}
        coalesce(upstream_{{ loop.index }}._is_unknown, false) or
        {%- endfor %}
        -amount between 0{% for source in upstream %} + coalesce(upstream_{{ loop.index }}._down, 0){% endfor %}
            and 0{% for source in upstream %} + coalesce(upstream_{{ loop.index }}._up, 0){% endfor %} as is_within_quarantine,
        coalesce({% for source in upstream %}upstream_{{ loop.index }}._is_stale or {% endfor %}false, false) as is_stale,
        coalesce({% for source in upstream %}upstream_{{ loop.index }}._note, {% endfor %}cast(null as string)) as note
    from shown
    {%- for source in upstream %}
    left join upstream_{{ loop.index }} on upstream_{{ loop.index }}._item_key = {% if source.parts == parts %}item_key{% else %}regexp_extract(item_key, '^[^/]*(?:/[^/]*){ {{- source.parts - 1 -}} }', 0){% endif %}
    {%- endfor %}

),

-- A finding in brackets is provisional: `caused` turns it into a cause.
found as (

    select
        *,
        case
            when item_key is null then null
            when not differs then 'MATCHED'
            when empty_lines > 0 then 'EMPTY_AMOUNT'
            when in_two_currencies then 'CURRENCY_MISMATCH'
            when is_elsewhere then 'COUNTERPARTY_MISMATCH'
            when is_within_quarantine and is_stale then 'STALE_VERSION'
            when is_within_quarantine and note is not null then 'QUARANTINED'
            when is_far_ahead then 'FUTURE_DATE'
            {%- if in_time_from %}
            when they_lack and not is_opposite and business_day >= date '{{ in_time_from }}' then '(not due)'
            {%- endif %}
            when they_lack and not is_opposite and {{ among(awaited.theirs) }} then '(awaited)'
            when not they_lack and not is_opposite and {{ ours_could_hold(awaited) }} then '(awaited)'
            when (they_lack or is_opposite) and {{ among(missing.theirs) }} then '(theirs missing)'
            when (not they_lack or is_opposite) and {{ ours_could_hold(missing) }} then '(ours missing)'
        end as finding
    from diagnosed

),

{%- if check.is_keyed_by_day %}
{%- set account = "replace(item_key, cast(business_day as string), ''), currency" ~ party %}

-- When a day's balance is missing, its movement shows up in the account's next balance. A stretch is
-- a series of the account's breaks that lack a delivery, and the break after them.
stretches as (

    select
        *,
        count(case when differs and coalesce(finding, '') not in ('(theirs missing)', '(ours missing)') then 1 end) over (
            partition by {{ account }} order by business_day nulls last rows between unbounded preceding and 1 preceding
        ) as stretch
    from found

),

carried as (

    select
        *,
        {%- for finding in ('(theirs missing)', '(ours missing)') %}
        {{ 'or ' if not loop.first }}-amount = sum(case when finding = '{{ finding }}' then amount end) over (partition by {{ account }}, stretch)
        {%- endfor %} as is_carried
    from stretches

),
{%- else %}

carried as (

    select *, false as is_carried from found

),
{%- endif %}

caused as (

    select
        *,
        case
            when item_key is null then null
            when finding in ('(not due)', '(awaited)') then '{{ causes.not_due }}'
            when finding in ('(theirs missing)', '(ours missing)') then 'DELIVERY_MISSING'
            when finding is not null then finding
            when is_carried then 'DELIVERY_MISSING'
            when their_lines = 0 then '{{ causes.only_ours }}'
            when our_lines = 0 then '{{ causes.only_theirs }}'
            when is_opposite then '{{ causes.for_opposite_sign }}'
            {%- if causes.theirs_repeated %}
            when their_lines > our_lines and theirs * our_lines = ours * their_lines then '{{ causes.theirs_repeated }}'
            {%- endif %}
            when they_lack then '{{ causes.theirs_less }}'
            else '{{ causes.theirs_more }}'
        end as cause
    from carried

)

select
    item_key,
    counterparty,
    currency,
    business_day,
    ours,
    theirs,
    gross,
    amount,
    empty_lines,
    cause,
    case
        when period = {{ LATER }} then 'later'
        when not differs then 'agreed'
        {%- if write_offs %}
        when _covers_empty or (_key is not null and empty_lines = 0) then 'accepted'
        {%- endif %}
        when finding in ('(not due)', '(awaited)') then 'not_due'
        else 'exception'
    end as state,
    case
        when not differs then null
        when finding = '(awaited)' then 'a delivery that could hold it is not due yet'
        when finding is null and is_carried then 'carried over from a day whose delivery is missing'
        when is_within_quarantine then note
        else 'a quarantined row does not cover it: ' || note
    end as note,
    place
from caused
{%- if write_offs %}
left join (
    select party as _party, item_key as _key, currency as _currency, amount as _amount, bool_or(has_empty_amount) as _covers_empty
    from {{ write_offs | relation }}
    where amount is not null
    group by 1, 2, 3, 4
) as written_off
    on _key = item_key and _currency = coalesce(currency, '') and _amount = amount
    {%- if party %} and _party = coalesce(counterparty, ''){% endif %}
{%- endif %}
