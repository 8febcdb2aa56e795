{%- set columns = names | map('quote') | join(', ') -%}
-- Sent a second time, this finds its rows there and adds none.
insert into {{ table | relation }} ({{ columns }})
select {{ columns }} from ({{ rows }}) as incoming
except all
select {{ columns }} from {{ table | relation }}
