select
    (select count(*) from {{ table | relation }}) as expected,
    (select count(*) from {{ file }}) as actual,
    (select count(*) from (select * from {{ table | relation }} except all select * from {{ file }}) as lost) as differing
