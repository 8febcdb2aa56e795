{#
    The Bronze rows that a build looks at, each with its `_disposition`. `changed` is a condition on
    `_delivery`, or none for a whole build. Each kind of entity fills in how its rows are ranked.
#}
{% from 'parents.sql' import keys_of, lost_keys_of %}
{% set rows = 'history' if parents else 'checked' %}
-- Silver gets {% block grain %}{% endblock %}

with typed as (

{% if entity.version == '_as_of' %}
{% set is_undated = 'deliveries.as_of is null and _disposition is null' %}
    -- A row's version is the time of its delivery. One from before that rule may have none.
    select
        {{ columns | reject('eq', '_as_of') | names }},
        deliveries.as_of as _as_of,
        _is_delete, {{ LINEAGE | names('staged') }},
        case when {{ is_undated }} then 'quarantined' else _disposition end as _disposition,
        case
            when {{ is_undated }}
                then {{ fault('MISSING_REQUIRED', '_as_of', 'is empty: the delivery has no as_of; supersede it with one that has') }}
            else _fault
        end as _fault
    from (select * from {{ staging }}{{ ' where ' ~ changed if changed }}) as staged
    left join (
        select _delivery, as_of from batch.deliveries where entity = {{ name | text }}
    ) as deliveries on deliveries._delivery = staged._delivery
{% else %}
    select * from {{ staging }}{{ ' where ' ~ changed if changed }}
{% endif %}

),

{% if has_decisions %}
{% set decided = "case when resolved._delivery is not null then 'retired' else files.left_out_as end" %}
-- What is decided of a row or of its whole file overrides whatever else is true of it.
{% endif %}
arrived as (

    select
        {{ columns | names('typed') }},
        typed._is_delete, {{ LINEAGE | names('typed') }},
{% if has_decisions %}
        coalesce({{ decided }}, typed._disposition) as _disposition,
        case when {{ decided }} is null then typed._fault end as _fault
    from typed
    left join (
        select * from batch.files where entity = {{ name | text }} and left_out_as is not null
    ) as files on {{ on('files', 'typed', ['_delivery', '_source_file']) }}
    left join (
        select * from batch.resolved_rows where entity = {{ name | text }}
    ) as resolved on {{ on('resolved', 'typed', SOURCE_ROW) }}
{% else %}
        typed._disposition, typed._fault
    from typed
{% endif %}

),

{% if changed and entity.kind != 'snapshot' %}
{% for parent in parents %}
lost_{{ parent.alias }} as (

    {{ lost_keys_of(parent) | hang }}

),

{% endfor %}
-- The keys that arrived, that wait for a parent or have lost one, or that a failed run left half done.
touched as (

    select {{ identity | names }} from arrived
    union
    select {{ identity | names }} from {{ set_aside }}
    where _is_pending or _fault.reason in ('PARENT_MISSING', 'PARENT_QUARANTINED')
{% for parent in parents %}
{% for children in [silver, set_aside] %}
    union
    select {{ identity | names('child') }} from {{ children }} as child
    semi join lost_{{ parent.alias }} as lost on {{ on('child', 'lost', parent.columns) }}
{% endfor %}
{% endfor %}

),

{% endif %}
{{ rows }} as (

    select * from arrived
{% if changed %}
{% set published %}{% for column in columns %}{{ 'false' if column == '_has_unreadable' else column | name }}, {% endfor %}{% endset %}
{% if entity.kind == 'snapshot' %}
    union all
    -- A newer snapshot can change only the rows that are current.
    select
        {{ published }}false, {{ LINEAGE | names }},
        cast(null as string), {{ no_fault }}
    from {{ silver }}
{% else %}
{% set own_fault = "_fault.reason not in ('PARENT_MISSING', 'PARENT_QUARANTINED', 'CONFLICTING_DUPLICATE')" %}
{# Where lines are not ranked, a duplicate is a row of a file that is a copy of another. #}
{% set left_out = ['retired', 'held', 'excluded'] + ([] if entity.key or entity.files_overlap else ['duplicate']) %}
    union all
    -- Their earlier rows are typed already. What depended on other rows is worked out again.
    select
        {{ columns | names }}, _is_delete, {{ LINEAGE | names }},
        case when {{ among('_disposition', left_out) }} or {{ own_fault }} then _disposition end,
        case when {{ own_fault }} then _fault end
    from {{ rows_with_keys(set_aside, 'touched', identity) }} as earlier
    where not ({{ changed }})
    union all
    select
        {{ published }}false, {{ LINEAGE | names }},
        cast(null as string), {{ no_fault }}
    from {{ rows_with_keys(silver, 'touched', identity) }} as earlier
    anti join (select * from {{ set_aside }} where _is_pending) as pending
        on {{ on('earlier', 'pending', SOURCE_ROW) }}
    where not ({{ changed }})
{% endif %}
{% endif %}

),

{% for parent in parents %}
{{ parent.alias }} as (

    {{ keys_of(parent, {'rows': 'history', 'columns': parent.columns} if changed else none) | hang }}

),

{% endfor %}
{% if parents %}
with_parents as (

    select
        history.*,
        case
            when history._disposition is not null or history._is_delete then null
{% for reason, negation, state in [('PARENT_MISSING', 'not ', 'that was delivered and counts'), ('PARENT_QUARANTINED', '', 'but one in quarantine')] %}
{% for parent in parents %}
            when {% for column in parent.columns %}history.{{ column | name }} is not null and {% endfor %}not coalesce({{ parent.alias }}._exists, false)
                and {{ negation }}coalesce({{ parent.alias }}._is_quarantined, false)
                then {{ fault(reason, parent.columns | join(', '), 'is no ' ~ parent.entity ~ ' ' ~ state, parent.columns | joined('history')) }}
{% endfor %}
{% endfor %}
        end as _parent_fault
    from history
{% for parent in parents %}
    left join {{ parent.alias }} on {{ on('history', parent.alias, parent.columns) }}
{% endfor %}

),

checked as (

    select
        {{ columns | names }},
        _is_delete, {{ LINEAGE | names }},
        case when _parent_fault is not null then 'quarantined' else _disposition end as _disposition,
        coalesce(_fault, _parent_fault) as _fault
    from with_parents

),

{% endif %}
{% block ranking %}{% endblock %}
