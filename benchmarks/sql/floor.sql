-- The least that loading can cost: straight into a typed table, with no check at all.
create table payment as
select * from read_csv('landing/payment/*.csv', header = true, columns = {
    'operator_id': 'varchar', 'payment_id': 'varchar', 'player_id': 'varchar',
    'changed_at': 'timestamp', 'booked_on': 'date', 'amount': 'decimal(18, 2)',
    'fee': 'decimal(18, 2)', 'currency': 'varchar', 'status': 'varchar', 'attempts': 'bigint',
    'is_first': 'boolean', 'reference': 'varchar'
});
