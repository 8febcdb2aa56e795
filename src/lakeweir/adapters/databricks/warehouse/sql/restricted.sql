{#- An error, because no rows would say that there are none. -#}
select * from (
{{ rows }}
) as restricted
where case
    when {{ may_see }} then true
    else cast(raise_error('Only the groups in personal_data_readers may read this view.') as boolean)
end
