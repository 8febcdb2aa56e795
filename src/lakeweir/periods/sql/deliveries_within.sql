{#- For each delivery of an `origin`: how many of its rows are in the period, dated at all, or in quarantine. -#}
{%- set dating = origin.dating.changed(until=none) -%}
{%- set within, is_quarantined = dating.within(period), "_disposition = 'quarantined'" -%}
select
    _delivery as delivery,
    count(case when {{ within }} then 1 end) as within,
    count({{ dating.time }}) as dated,
    count(case when {{ is_quarantined }} and {{ within }} then 1 end) as quarantined_within,
    count(case when {{ is_quarantined }} and {{ dating.time }} is null then 1 end) as quarantined_undated
from ({% include 'delivered_rows.sql' %}) as {{ origin.entity | quote }} {{ dating.join }}
group by _delivery
