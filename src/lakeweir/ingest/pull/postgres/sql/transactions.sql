-- A snapshot's xmax follows the last transaction that ended; `age` counts those begun since.
select
    pg_snapshot_xmin(snapshot)::text::bigint as oldest_open,
    pg_snapshot_xmax(snapshot)::text::bigint + age(pg_snapshot_xmax(snapshot)::xid) as next_to_begin
from pg_current_snapshot() as snapshot
