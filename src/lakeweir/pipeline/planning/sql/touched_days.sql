{# Python knows only the years 1 to 9999, so a day at either end stands for all that lie beyond it. -#}
select distinct
    entity,
    column_name,
    greatest(least(day, date '9999-12-31'), date '0001-01-01') as day,
    is_onwards or day >= date '9999-12-31' as is_onwards
from batch.touched
where day is not null
