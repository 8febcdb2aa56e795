{#- The table covers the whole account. Corrections are rows too, so every kind of record is summed. -#}
select
    u.billing_origin_product as product,
    u.sku_name as sku,
    u.usage_metadata.job_id as job_id,
    u.usage_metadata.warehouse_id as warehouse_id,
    round(sum(u.usage_quantity), 2) as dbus,
    round(sum(u.usage_quantity * p.pricing.effective_list.{{ 'default' | quote }}), 2) as at_list_price
from system.billing.usage as u
left join system.billing.list_prices as p
    on p.sku_name = u.sku_name and p.cloud = u.cloud and p.usage_unit = u.usage_unit
    and p.currency_code = 'USD'
    and u.usage_end_time >= p.price_start_time
    and (p.price_end_time is null or u.usage_end_time < p.price_end_time)
where u.usage_date >= date '{{ month }}'
    and u.workspace_id in (
        select workspace_id from system.billing.usage
        where usage_date >= date '{{ month }}' and usage_metadata.warehouse_id = {{ warehouse | literal }}
    )
group by 1, 2, 3, 4
order by 6 desc, 1, 2, 3, 4
