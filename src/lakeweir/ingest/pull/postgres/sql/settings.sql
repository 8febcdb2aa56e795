-- Values are formatted the same whatever the server or the role prefers.
set local timezone = 'UTC';
set local datestyle = 'ISO';
set local intervalstyle = 'iso_8601';
set local extra_float_digits = 3;
-- A table that has not changed gives the same bytes, without a sort.
set local synchronize_seqscans = off;
set local max_parallel_workers_per_gather = 0;
set local lock_timeout = '5min'
