- mutation: A value at its minimum is quarantined
  file: src/lakeweir/transform/silver/faults.py
  old: '{column.value} < {_literal'
  new: '{column.value} <= {_literal'
  noticed_by:
    - tests/unit/transform/silver/test_reading.py::test_a_value_is_read_exactly_or_quarantined

- mutation: A value at its maximum is quarantined
  file: src/lakeweir/transform/silver/faults.py
  old: '{column.value} > {_literal'
  new: '{column.value} >= {_literal'
  noticed_by:
    - tests/unit/transform/silver/test_reading.py::test_a_value_is_read_exactly_or_quarantined

- mutation: A delete marker is not judged on its version
  file: src/lakeweir/transform/silver/faults.py
  old: column.name not in (*entity.key, entity.version)
  new: column.name not in entity.key
  noticed_by:
    - tests/e2e/model/test_agreement.py::test_silver_agrees_with_its_model_after_every_run_and_through_a_failed_gate

- mutation: A negative part in another currency is added to computed money
  file: src/lakeweir/transform/silver/faults.py
  old: <> 0 and {currency(name)}
  new: '> 0 and {currency(name)}'
  noticed_by:
    - tests/unit/transform/silver/test_edges.py::test_a_negative_part_in_another_currency_is_not_added_either

- mutation: Computed money is rounded to fit
  file: src/lakeweir/transform/silver/staging.py
  old: case((f"{fitted} = {column.step('exact')}", fitted))
  new: fitted
  noticed_by:
    - tests/unit/transform/silver/test_reading.py::test_computed_money_is_exact_even_through_a_division

- mutation: A row is excluded on a value that could not be read
  file: src/lakeweir/transform/silver/staging.py
  old: conditions.append(f"{column.step('reason')} is null")
  new: pass
  noticed_by:
    - tests/unit/transform/silver/test_reading.py::test_where_excludes_a_row_only_on_values_that_could_be_read

- mutation: The lowest version wins
  file: src/lakeweir/transform/silver/sql/verdicts.sql
  old: = max(case when _disposition is null and not _is_conflict
  new: = min(case when _disposition is null and not _is_conflict
  noticed_by:
    - tests/unit/transform/silver/test_versions.py::test_a_newer_version_stands_fresh_and_the_conflict_stays_quarantined

- mutation: A quarantined row of the same version makes a key stale
  file: src/lakeweir/transform/silver/sql/verdicts.sql
  old: '{{ version }} < max('
  new: '{{ version }} <= max('
  noticed_by:
    - tests/unit/transform/silver/test_versions.py::test_a_bad_row_keeps_its_key_stale_until_it_is_sent_again

- mutation: A delete marker and a row of its version are no conflict
  file: src/lakeweir/transform/silver/sql/verdicts.sql
  old: "when _is_delete then 'deleted'\n{% endif %}"
  new: "when _is_delete then null\n{% endif %}"
  noticed_by:
    - tests/e2e/model/test_agreement.py::test_silver_agrees_with_its_model_after_every_run_and_through_a_failed_gate

- mutation: Lines that two files of one delivery share count twice
  file: src/lakeweir/transform/silver/sql/lines.sql
  old: partition by _content_hash, _delivery, _source_file, _disposition
  new: partition by _content_hash, _delivery, _disposition
  noticed_by:
    - tests/e2e/model/test_agreement.py::test_silver_agrees_with_its_model_after_every_run_and_through_a_failed_gate

- mutation: A retired snapshot still closes keys
  file: src/lakeweir/transform/silver/sql/snapshot.sql
  old: select distinct as_of from deliveries where is_counted
  new: select distinct as_of from deliveries
  noticed_by:
    - tests/e2e/model/test_agreement.py::test_silver_agrees_with_its_model_after_every_run_and_through_a_failed_gate

- mutation: A key that leaves and comes back alike has no gap in its history
  file: src/lakeweir/transform/silver/sql/history.sql
  old: ' or lag(_until) over in_time <> _as_of'
  new: ""
  noticed_by:
    - tests/unit/transform/silver/test_snapshots.py::test_history_follows_the_snapshots

- mutation: A decision resolves the rows of another entity's delivery with the same id
  file: src/lakeweir/transform/silver/sql/entity.sql
  old: "batch.resolved_rows where entity = {{ name | text }}"
  new: batch.resolved_rows
  noticed_by:
    - tests/unit/transform/silver/test_versions.py::test_decisions_and_history_survive_the_loss_of_the_database

- mutation: A row stays in quarantine after its parent has left it
  file: src/lakeweir/transform/silver/sql/entity.sql
  old: _fault.reason in ('PARENT_MISSING', 'PARENT_QUARANTINED')
  new: _fault.reason in ('PARENT_MISSING')
  noticed_by:
    - tests/integration/silver/test_any_order.py::test_any_order_and_batching_of_the_same_deliveries_equals_a_full_rebuild

- mutation: Keys that a failed run left half done are not judged again
  file: src/lakeweir/transform/silver/sql/entity.sql
  old: where _is_pending or _fault.reason
  new: where _fault.reason
  noticed_by:
    - tests/e2e/model/test_agreement.py::test_silver_agrees_with_its_model_after_every_run_and_through_a_failed_gate

- mutation: An earlier excluded row comes back when its key is touched
  file: src/lakeweir/transform/silver/sql/entity.sql
  old: left_out = ['retired', 'held', 'excluded']
  new: left_out = ['retired', 'held']
  noticed_by:
    - tests/e2e/model/test_agreement.py::test_silver_agrees_with_its_model_after_every_run_and_through_a_failed_gate

- mutation: A timestamp does not touch the business day after its UTC date
  file: src/lakeweir/transform/silver/sql/touched_days.sql
  old: '[-1440, 0, 1440]'
  new: '[-1440, 0]'
  noticed_by:
    - tests/integration/pipeline/test_days.py::test_days_that_lie_apart_are_read_by_ranges_of_the_time_itself

- mutation: A gate lets one failing row through
  file: src/lakeweir/project/meta.py
  old: self.failing > 0
  new: self.failing > 1
  noticed_by:
    - tests/integration/pipeline/test_gates.py::test_a_failed_gate_leaves_the_last_good_figures_until_its_delivery_is_retired

- mutation: A number with one decimal too many is rounded
  file: src/lakeweir/transform/silver/numbers.py
  old: <= {scale}
  new: <= {scale} + 1
  noticed_by:
    - tests/unit/transform/silver/test_reading.py::test_a_value_is_read_exactly_or_quarantined

- mutation: A delivery at exactly its quarantine limit fails the gate
  file: src/lakeweir/transform/silver/sql/gates.sql
  old: count(*) * 100 > {{ percent }}
  new: count(*) * 100 >= {{ percent }}
  noticed_by:
    - tests/integration/reconcile/test_ladder.py::test_an_intact_lake_accounts_for_every_row_key_and_amount

- mutation: A file that is short of rows in Bronze passes the gate
  file: src/lakeweir/transform/silver/sql/gates.sql
  old: having sum(records) <> 0
  new: having sum(records) > 0
  noticed_by:
    - tests/unit/transform/silver/test_edges.py::test_a_file_that_has_lost_a_row_on_its_way_fails_a_gate
