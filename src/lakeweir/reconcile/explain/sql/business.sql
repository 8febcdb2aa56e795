with differences as (

    select
        cause || case when state = 'accepted' then ' (accepted)' else '' end as cause,
        item_key as item,
        counterparty,
        amount,
        concat_ws(
            '; ',
            concat_ws(
                ' ',
                cast(ours as string) || ' against ' || cast(theirs as string),
                'with ' || counterparty,
                'on ' || cast(business_day as string)
            ),
            note
        ) as note,
        cast(null as string) as place
    from {{ ('business.' ~ name) | relation }}
    where item_key is not null
        and coalesce(currency, '') = {{ (currency or '') | literal }}
        {%- if day %}
        and business_day = date '{{ day }}'
        {%- endif %}

)

{% include 'largest.sql' %}
