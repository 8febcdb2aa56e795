{# Merges the staged history. A stretch that began by `since` is the one that was open then. Any other is new. #}
merge into {{ history }} as published
using {{ history_stage }} as staged on {{ on('staged', 'published', entity.key) }}
    and greatest(staged._valid_from, {{ since }}) = greatest(published._valid_from, {{ since }})
    and (published._valid_to is null or published._valid_to > {{ since }})
when matched then update set _valid_to = staged._valid_to, _is_stale = staged._is_stale
when not matched then
    insert ({{ dated | names }})
    values ({{ dated | names('staged') }})
