{% set all = staged + ['_raw_record', '_is_pending'] %}
merge into {{ set_aside }} as known
using (
    {% filter hang %}{% include 'set_aside.sql' %}{% endfilter %}

) as judged on {{ on('judged', 'known', SOURCE_ROW) }} and {{ within('known') }}
when matched then update set
{% for column in staged + ['_is_pending'] if column not in SOURCE_ROW %}
    {{ column | name }} = judged.{{ column | name }},
{% endfor %}
    _raw_record = case when judged._disposition = 'quarantined' then coalesce(judged._raw_record, known._raw_record) end
when not matched and judged._disposition <> 'current' then
    insert ({{ all | names }})
    values ({{ all | names('judged') }})
