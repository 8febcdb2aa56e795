select
    listed.table_name,
    listed.meaning,
    listed.owner,
    listed.domain,
    listed.grain,
    listed.source,
    listed.refresh,
    listed.personal,
    listed.failing_rows,
    listed.failure_rate,
    listed.reconciliation_status,
    listed.is_held_back,
    coalesce(built.built_at, delivered.delivered_at) as refreshed_at
from {{ listing | relation }} as listed
left join (
    select step, max(started_at) as built_at from ops.pipeline_runs where status = 'ok' group by step
) as built on built.step = listed.built_by_step
left join (
    select entity, max(recorded_at) as delivered_at from ops.deliveries where status = 'accepted' group by entity
) as delivered on delivered.entity = listed.delivered_as
