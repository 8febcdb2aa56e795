merge into {{ silver }} as published
using {{ stage }} as staged on {{ on('staged', 'published', SOURCE_ROW) }} and {{ within('published') }}
when matched and staged._disposition <> 'current' then delete
when matched then update set _is_stale = staged._is_stale
    {%- if entity.files_overlap %}, _occurrence = staged._occurrence{% endif %}

when not matched and staged._disposition = 'current' then
    insert ({{ published | names }})
    values ({{ published | names('staged') }})
