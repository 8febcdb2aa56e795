{# Each gate is a query with one row, named `example`, for each failure. #}
{% from 'parents.sql' import keys_of %}
{% set file = "_source_file || ' in delivery ' || _delivery" %}
{% set row = "'row ' || cast(_source_row as string) || ' of ' || " ~ file %}
{% set of_entity = 'entity = ' ~ name | text %}

{# The `selected` columns of what Silver would hold after the merge. `among` narrows the rows that are not staged. #}
{% macro would_be(selected, among=silver) %}
select {{ selected | names }} from {{ stage }} where _disposition = 'current'
{%- if changed %}

union all
select {{ selected | names }} from {{ among }} as published
anti join {{ stage }} as staged on {{ on('published', 'staged', SOURCE_ROW) }}
{%- endif %}
{% endmacro %}

{# Finds repeated grains. On a whole table it counts hashes first, which is cheaper and leaves few values to compare. #}
{% macro repeats(rows, grain) %}
{% set hashed = 'hash(' ~ grain | names ~ ')' %}
select concat_ws(', '{% for column in grain %}, {{ (column ~ ' ') | text }} || coalesce(cast({{ column | name }} as string), 'null'){% endfor %}) as example
from (
    {{ rows | hang }}
) as candidate
{% if not changed %}
inner join (
    select {{ hashed }} as _hash
    from (
        {{ rows | hang(8) }}
    ) as candidate
    group by 1
    having count(*) > 1
) as suspect on suspect._hash = {{ hashed }}
{% endif %}
group by {{ grain | names }}
having count(*) > 1
{%- endmacro %}

{% macro unique_grain() %}
{{ repeats(would_be(grain, rows_with_keys(silver, stage, grain)), grain) }}
{%- endmacro %}

{% macro unique_stretches() %}
{{ repeats('select * from ' ~ history_stage, entity.key | list + ['_valid_from']) }}
{%- endmacro %}

{% macro rows_match_files() %}
select {{ file }} as example
from (
    select _delivery, _source_file, count(*) as records from {{ stage }} where {{ changed or 'true' }} group by 1, 2
    union all
    select _delivery, _source_file, -records from batch.files where {{ of_entity }} and {{ changed or 'true' }}
) as both_sides
group by _delivery, _source_file
having sum(records) <> 0
{%- endmacro %}

{# Exact, since 32 neighbouring rows all differ in their last bits. #}
{% macro unique_source_rows() %}
select distinct {{ file }} as example
from {{ stage }}
group by _delivery, _source_file, _source_row - _source_row % 32
having count(*) <> {{ count_by_last_bits('_source_row') }}
{%- endmacro %}

{# Only the files that have staged rows can have gained any. #}
{% macro within_bronze() %}
select {{ file }} as example
from (
    select _delivery, _source_file, count(*) as records from {{ stage }} where _disposition = 'current' group by 1, 2
{% if changed %}
    union all
    select _delivery, _source_file, count(*)
    from (select * from {{ silver }} as published where {{ within('published') }}) as published
    anti join {{ stage }} as staged on {{ on('published', 'staged', SOURCE_ROW) }}
    group by 1, 2
{% endif %}
    union all
    select _delivery, _source_file, -records from batch.files where {{ of_entity }}
) as both_sides
group by _delivery, _source_file
having sum(records) > 0
{%- endmacro %}

{# Snapshots that share an as-of time must hold the same rows, those that were resolved included. #}
{% macro one_snapshot_per_time() %}
{% set counted = 'batch.deliveries where ' ~ of_entity ~ ' and is_counted' ~ (' and ' ~ changed if changed else '') %}
select distinct 'the deliveries ' || shared.deliveries || ' differ, and are both as of ' || cast(shared.as_of as string) as example
from {{ stage }} as staged
inner join (
    select as_of, count(*) as snapshots, min(_delivery) || ' and ' || max(_delivery) as deliveries
    from {{ counted }}
    group by as_of
    having count(*) > 1
) as shared on shared.as_of = staged._as_of
inner join (select _delivery from {{ counted }}) as counted on counted._delivery = staged._delivery
where staged._disposition <> 'excluded'
group by shared.as_of, shared.snapshots, shared.deliveries, {{ entity.columns | names('staged') }}
having count(distinct staged._delivery) < shared.snapshots
{%- endmacro %}

{% macro max_quarantined_percent() %}
{% set percent = '{:f}'.format(entity.max_quarantined_percent) %}
select
    'delivery ' || deliveries._delivery || ' has ' || cast(count(*) as string) || ' of '
        || cast(deliveries.records as string) || ' rows in quarantine, above {{ percent }}%' as example
from {{ set_aside }} as set_aside
inner join batch.deliveries as deliveries on deliveries._delivery = set_aside._delivery
where deliveries.{{ of_entity }} and set_aside._disposition = 'quarantined'
group by deliveries._delivery, deliveries.records
having count(*) * 100 > {{ percent }} * deliveries.records
{%- endmacro %}

{# As in a SQL constraint, a null passes. #}
{% macro expectation(condition) %}
select {{ row }} as example
from (
    {{ would_be(published) | hang }}
) as candidate
where not ({{ condition }})
{%- endmacro %}

{% macro reference(parent) %}
select {{ row }} as example
from (
    {{ would_be(published) | hang }}
) as candidate
anti join (
    select * from (
        {{ keys_of(parent) | hang(8) }}
    ) as known
    where _exists
) as parent on {{ on('candidate', 'parent', parent.columns) }}
where {{ parent.columns | map('name') | join(' is not null and ') }} is not null
{%- endmacro %}
