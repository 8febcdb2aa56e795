{# Notes for Gold the day from which a snapshot changes history. A parent can change all of it. #}
insert into batch.touched
select {{ name | text }}, 'as_of', coalesce(cast({{ sql.add_minutes('min(as_of)', -1440) }} as date), date '1000-01-01'), true
from batch.deliveries
where entity = {{ name | text }} and {{ 'false' if entity.parents else 'is_changed' }}
