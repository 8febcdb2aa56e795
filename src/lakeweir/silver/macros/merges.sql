{#
    A model that merges on its grain sees only the rows that it selects, so it would keep whatever
    has left Silver. Each Silver merge notes such rows beside the touched days, under `_moved` if a
    key left or came back and `_replaced` if it has a new row. A model that follows either is built whole.
#}


{% macro weir_note_moved_rows(stage) %}
    {% set followed = weir_rows('select entity from ' ~ weir_batch_table('follows') ~ " where column_name = '_moved'") %}
    {% if this.identifier in followed | map('first') and is_incremental() %}
        {% set source_row, entity = weir_source_row(), weir_text(this.identifier) %}
        {% call statement('moved_rows') %}
            insert into {{ weir_batch_table('touched') }}
            with current_rows as (select * from {{ stage }} where _disposition = 'current'),
            leaving as (
                select * from {{ this }} as published
                semi join (select * from {{ stage }} where _disposition <> 'current') as staged
                    on {{ weir_on('published', 'staged', source_row) }}
            ),
            moves as (
                select '_replaced' as move from leaving
                union all
                select '_moved' from leaving anti join current_rows on {{ weir_on('leaving', 'current_rows', weir_grain()) }}
                union all
                {# As when its parent has come. No filter for new rows would find it. #}
                select '_moved' from (select * from current_rows where not ({{ weir_changed_deliveries(true) }})) as earlier
                anti join {{ this }} as published on {{ weir_on('earlier', 'published', source_row) }}
            )
            select distinct {{ entity }}, move, cast(null as date), false from moves
        {% endcall %}
        {% do adapter.commit() %}
    {% endif %}
{% endmacro %}


{% macro weir_would_miss_moved_rows() %}
    {% if model.config.materialized != 'incremental' or model.config.meta.get('days') %}
        {{ return(false) }}
    {% endif %}
    {{ return(weir_rows(
        'select 1 from ' ~ weir_batch_table('touched') ~ ' as touched semi join ' ~ weir_batch_table('follows')
        ~ ' as follows on follows.model = ' ~ weir_text(model.name)
        ~ ' and ' ~ weir_on('touched', 'follows', ['entity', 'column_name'])
    ) | length > 0) }}
{% endmacro %}
