merge into {{ stage }} as staged
using (
    {% filter hang %}{% include 'verdicts.sql' %}{% endfilter %}

) as revised on {{ on('staged', 'revised', SOURCE_ROW) }}
when matched then update set
    _is_stale = revised._is_stale, _disposition = revised._disposition, _fault = revised._fault
