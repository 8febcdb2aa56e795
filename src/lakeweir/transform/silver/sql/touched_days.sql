{# The days of the rows that a merge adds, replaces or removes: a corrected row touches two. #}
insert into batch.touched
with moved as (

    select {{ times | names }} from {{ stage }} where _disposition = 'current'
    union all
    select {{ times | names('published') }} from {{ silver }} as published
    semi join {{ stage }} as staged on {{ on('published', 'staged', SOURCE_ROW) }} and {{ within('published') }}

)

{% for column in times %}
{% if not loop.first %}
union
{% endif %}
{# A business day can lie a day either side of its UTC date. #}
{% for minutes in [-1440, 0, 1440] if entity.types[column] == 'timestamp' or minutes == 0 %}
{% if not loop.first %}
union
{% endif %}
select {{ name | text }}, {{ column | text }}, cast({{ sql.add_minutes('cast(day as timestamp)', minutes) }} as date), false
from (select distinct cast({{ column | name }} as date) as day from moved) as days
{% endfor %}
{# An exchange rate is carried into the days after its own. #}
{% if column in carried %}
union
select {{ name | text }}, {{ column | text }}, moved.{{ column | name }} + ages.age, false
from moved cross join (values ({{ range(carried[column] + 1) | join('), (') }})) as ages (age)
{% endif %}
{% endfor %}
