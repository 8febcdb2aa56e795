{# Staged rows as they are set aside. One that is quarantined keeps its text as it was delivered. #}
select staged.*, raw._raw_record, {{ 'true' if changed else 'false' }} as _is_pending
from {{ stage }} as staged
left join (
    select {{ SOURCE_ROW | names('bronze') }}, coalesce(_malformed, {{ raw_record }}) as _raw_record
    from {{ bronze }} as bronze
    semi join (
        select {{ SOURCE_ROW | names }} from {{ stage }} where _disposition = 'quarantined'
{% if changed %}
        except
        select {{ SOURCE_ROW | names }} from {{ set_aside }} where _raw_record is not null
{% endif %}
    ) as quarantined on {{ on('bronze', 'quarantined', SOURCE_ROW) }}
{% if changed %}
    where {{ within('bronze') }}
{% endif %}
) as raw on {{ on('staged', 'raw', SOURCE_ROW) }}
{%- if not changed %}

where staged._disposition <> 'current'
{%- endif %}
