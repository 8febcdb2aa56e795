-- What a team would write without Lakeweir: load as text, cast, keep the latest, test uniqueness.
create table raw as
select * from read_csv('landing/payment/*.csv', header = true, all_varchar = true);

create table payment as
with typed as (

    select
        operator_id,
        payment_id,
        player_id,
        try_cast(changed_at as timestamp) as changed_at,
        try_cast(booked_on as date) as booked_on,
        try_cast(amount as decimal(18, 2)) as amount,
        try_cast(fee as decimal(18, 2)) as fee,
        currency,
        status,
        try_cast(attempts as bigint) as attempts,
        try_cast(is_first as boolean) as is_first,
        reference
    from raw

)

select * from typed
qualify row_number() over (partition by operator_id, payment_id order by changed_at desc) = 1;

select error('a key is repeated') from payment group by operator_id, payment_id having count(*) > 1;
