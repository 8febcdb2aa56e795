merge into {{ items | relation }} as stored
using (
{% include 'items.sql' %}
) as change on change.owner = stored.owner and not change.is_new
when matched then delete
when not matched and change.is_new then
    insert ({{ columns | join(', ') }}) values (change.{{ columns | join(', change.') }})
