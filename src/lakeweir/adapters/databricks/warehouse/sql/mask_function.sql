{#- It calls no function of ours: MERGE refuses a table whose masks are nested. -#}
create function if not exists ops.{{ function }}(value {{ type }}) returns {{ type }}
return case when {{ may_see }} then value end
