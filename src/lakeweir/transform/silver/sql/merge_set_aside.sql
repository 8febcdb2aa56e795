{% set all = staged + ['_raw_record', '_is_pending'] %}
merge into {{ set_aside }} as known
using (
    {% filter hang %}{% include 'set_aside.sql' %}{% endfilter %}

) as incoming on {{ on('incoming', 'known', SOURCE_ROW) }} and {{ within('known') }}
when matched then update set
{% for column in staged + ['_is_pending'] if column not in SOURCE_ROW %}
    {{ column | name }} = incoming.{{ column | name }},
{% endfor %}
    _raw_record = case when incoming._disposition = 'quarantined' then coalesce(incoming._raw_record, known._raw_record) end
when not matched and incoming._disposition <> 'current' then
    insert ({{ all | names }})
    values ({{ all | names('incoming') }})
