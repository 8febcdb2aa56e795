{# Applies the verdicts by insert and delete: a DuckDB update takes memory for 2,048 rows to change one, and is slow once it spills. #}
create or replace temporary table revised as
{% include 'verdicts.sql' %};

insert into {{ stage }}
select staged.* replace (
    revised._is_stale as _is_stale, revised._disposition as _disposition, revised._fault as _fault
)
from {{ stage }} as staged
inner join revised on revised._row = staged.rowid;

delete from {{ stage }} where rowid in (select _row from revised);

drop table revised
