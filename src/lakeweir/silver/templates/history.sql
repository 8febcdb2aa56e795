-- Grain: one row per << entity.key | join(', ') >> and stretch of time in which its values did not change.
-- Time is the snapshots' as-of time, never their arrival. `_valid_to` is null while a row is open.

{{ config(
    materialized='table',
    schema='silver',
    meta={
        'grain': << ((entity.key | list) + ['_valid_from']) | jinja >>,
        'table_reason': 'Facts join it as of their own time, and deriving it takes a sort of every snapshot.',
    },
) }}

{% set columns = << carried | jinja >> + ['_is_stale'] + weir_lineage() %}

with versions as (

    select {{ weir_list(columns) }}, _as_of, cast(null as timestamp) as _until
    from {{ ref(<< name | jinja >>) }}

    union all

    select {{ weir_list(columns) }}, _as_of, _until
    from {{ weir_set_aside(ref(<< name | jinja >>)) }}
    where _disposition in ('superseded', 'deleted')

),

described as (

    select *, {{ weir_content(<< content | jinja >>) }} as _content from versions

),

marked as (

    select
        *,
        coalesce(lag(_content) over in_time <> _content or lag(_until) over in_time <> _as_of, true) as _is_first
    from described
    window in_time as (partition by << key >> order by _as_of)

),

stretches as (

    select *, sum(cast(_is_first as int)) over (partition by << key >> order by _as_of) as _stretch
    from marked

),

measured as (

    select
        *,
        bool_or(_is_stale) over stretch as _ends_stale,
        case when not bool_or(_until is null) over stretch then max(_until) over stretch end as _valid_to
    from stretches
    window stretch as (partition by << key >>, _stretch)

)

select
<% for column in columns %>
    << column >>,
<% endfor %>
    _as_of as _valid_from,
    _valid_to,
    _ends_stale as _is_stale,
    {{ weir_list(weir_lineage()) }}
from measured
where _is_first
