{# Clears the pending rows of `set_aside` once Silver has its merge. Every such row is in the stage. #}
merge into {{ set_aside }} as known
using {{ stage }} as staged on {{ on('staged', 'known', SOURCE_ROW) }} and {{ within('known') }}
when matched and staged._disposition = 'current' then delete
when matched then update set _is_pending = false
