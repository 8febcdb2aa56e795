{%- set upstream = sides | map(attribute='upstream') | sum(start=()) -%}

-- One row for each item that differs. Those that agree are folded into one row for each
-- counterparty, currency and day, which has no key.
with lines as (

    {% include 'lines.sql' %}

),

-- Each side is added up before the two are compared, so no join can multiply either.
items as (

    select
        item_key,
        currency,
        coalesce(max(case when is_ours then counterparty end), max(counterparty)) as counterparty,
        coalesce(min(case when is_ours then business_day end), min(business_day)) as business_day,
        count(case when is_ours then 1 end) as our_lines,
        count(case when not is_ours then 1 end) as their_lines,
        coalesce(sum(case when is_ours then amount end), 0) as ours,
        coalesce(sum(case when not is_ours then amount end), 0) as theirs,
        coalesce(sum(case when not is_ours then abs(amount) end), 0) as gross
    from lines
    group by item_key, currency

),

folded as (

    select
        case when ours <> theirs then item_key end as item_key,
        currency,
        counterparty,
        business_day,
        sum(our_lines) as our_lines,
        sum(their_lines) as their_lines,
        sum(ours) as ours,
        sum(theirs) as theirs,
        sum(gross) as gross
    from items
    group by 1, 2, 3, 4

)
{%- for source in upstream %},

-- A quarantined row explains nothing once its key has a current row that is fresh.
upstream_{{ loop.index }} as (

    select _item_key, bool_or({{ 'coalesce(_stands, false)' if source.entity_key else 'false' }}) as _is_stale, min(_note) as _note
    from (
        select
            *,
            {{ source.item_key }} as _item_key,
            concat_ws(' ', _fault.column_name, _fault.detail) || ', ' || _source_file || ' row '
                || cast(_source_row as string) || ' in ' || _delivery as _note
        from {{ ('set_aside.' ~ source.entity) | relation }}
        where _disposition = 'quarantined'{% if source.where %} and coalesce({{ source.where }}, true){% endif %}
    ) as quarantined
    {%- if source.entity_key %}
    {%- set key = source.entity_key | map('quote') | join(', ') %}
    left join (
        select {{ key }}, _is_stale as _stands from {{ ('silver.' ~ source.entity) | relation }}
    ) as silver using ({{ key }})
    where coalesce(_stands, true)
    {%- endif %}
    group by _item_key

)
{%- endfor %},

diagnosed as (

    select
        folded.*,
        count(*) over (partition by item_key) > 1 as in_two_currencies,
        our_lines > 0 and (their_lines = 0 or abs(theirs) < abs(ours)) as they_lack,
        coalesce({% for source in upstream %}upstream_{{ loop.index }}._is_stale or {% endfor %}false, false) as is_stale,
        coalesce({% for source in upstream %}upstream_{{ loop.index }}._note, {% endfor %}cast(null as string)) as note
    from folded
    {%- for source in upstream %}
    left join upstream_{{ loop.index }} on upstream_{{ loop.index }}._item_key = {% if source.parts == parts %}item_key{% else %}regexp_extract(item_key, '^[^/]*(?:/[^/]*){ {{- source.parts - 1 -}} }', 0){% endif %}
    {%- endfor %}

),

caused as (

    select
        *,
        case
            when item_key is null then null
            when in_two_currencies then 'CURRENCY_MISMATCH'
            when is_stale then 'STALE_VERSION'
            when note is not null then 'QUARANTINED'
            {%- if in_time_from %}
            when they_lack and sign(ours) * sign(theirs) >= 0 and business_day >= date '{{ in_time_from }}' then '(not due)'
            {%- endif %}
            {%- for lacking, days in (('they_lack', undelivered[1]), ('not they_lack', undelivered[0])) if days %}
            when {{ lacking }} and business_day in (date '{{ days | join("', date '") }}') then 'DELIVERY_MISSING'
            {%- endfor %}
            when their_lines = 0 then '{{ causes.only_ours }}'
            when our_lines = 0 then '{{ causes.only_theirs }}'
            {%- if causes.theirs_repeated %}
            when their_lines > our_lines and theirs * our_lines = ours * their_lines then '{{ causes.theirs_repeated }}'
            {%- endif %}
            when they_lack then '{{ causes.theirs_less }}'
            else '{{ causes.theirs_more }}'
        end as cause
    from diagnosed

)

select
    item_key,
    counterparty,
    currency,
    business_day,
    ours,
    theirs,
    gross,
    ours - theirs as amount,
    replace(cause, '(not due)', '{{ causes.not_due }}') as cause,
    case
        when item_key is null then 'agreed'
        {%- for key, write_off in write_offs %}
        when item_key = {{ key | literal }} and coalesce(currency, '') = {{ (write_off.currency or '') | literal }}
            and ours - theirs = {{ '{:f}'.format(write_off.amount) }} then 'accepted'
        {%- endfor %}
        when cause = '(not due)' then 'not_due'
        else 'exception'
    end as state,
    note
from caused
