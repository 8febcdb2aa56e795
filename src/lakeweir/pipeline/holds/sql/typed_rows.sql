with typed_rows as (

    select files._content, staged.*
    from (select * from {{ ('staging.' ~ entity) | relation }} where {{ only }}) as staged
    inner join (
        values {% for file in files %}({{ file | map('literal') | join(', ') }}){{ ', ' if not loop.last }}{% endfor %}
    ) as files (_content, _delivery, _source_file)
        on files._delivery = staged._delivery and files._source_file = staged._source_file

)
