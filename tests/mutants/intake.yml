- mutation: A retired id is accepted again
  file: src/lakeweir/ingest/verify/admit.py
  old: 'if is_retired(lake, manifest.entity, manifest.delivery):'
  new: 'if False:'
  noticed_by:
    - tests/unit/ingest/ledger/test_ledger.py::test_a_retired_id_cannot_be_sent_again

- mutation: A known id with other bytes passes for a re-send
  file: src/lakeweir/ingest/verify/admit.py
  old: 'if all(same.values()):'
  new: 'if any(same.values()):'
  noticed_by:
    - tests/unit/ingest/ledger/test_ledger.py::test_an_accepted_id_with_anything_else_is_a_conflict

- mutation: A known id with another as_of passes for a re-send
  file: src/lakeweir/ingest/verify/admit.py
  old: verified.as_of == earlier.as_of
  new: 'True'
  noticed_by:
    - tests/unit/ingest/ledger/test_ledger.py::test_an_accepted_id_with_anything_else_is_a_conflict

- mutation: A known id that supersedes something else passes for a re-send
  file: src/lakeweir/ingest/verify/admit.py
  old: manifest.supersedes == earlier.manifest.supersedes
  new: 'True'
  noticed_by:
    - tests/unit/ingest/ledger/test_ledger.py::test_an_accepted_id_with_anything_else_is_a_conflict

- mutation: The handler that loses the race for an id reports it accepted too
  file: src/lakeweir/ingest/verify/admit.py
  old: 'if not ledger.accept(accepted):'
  new: 'if ledger.accept(accepted) is None:'
  noticed_by:
    - tests/integration/ingest/test_interference.py::test_of_two_handlers_with_one_id_only_one_lands

- mutation: A circle of three deliveries that supersede each other is accepted
  file: src/lakeweir/ingest/verify/admit.py
  old: successor = earlier.manifest.supersedes if earlier else None
  new: successor = earlier.manifest.supersedes if earlier and len(chain) < 3 else None
  noticed_by:
    - tests/unit/ingest/ledger/test_ledger.py::test_the_delivery_that_would_close_a_circle_of_supersedes_is_rejected

- mutation: Resolving rows retires their whole delivery
  file: src/lakeweir/ingest/ledger/batch.py
  old: if decision.action == "retire"
  new: if decision.action != "set_aside"
  noticed_by:
    - tests/unit/ingest/ledger/test_ledger.py::test_each_decision_about_rows_adds_to_the_last_and_retires_no_other_row

- mutation: Resolving rows does not make Silver process their delivery again
  file: src/lakeweir/ingest/ledger/batch.py
  old: digest(fates, self.resolved_rows(accepted))
  new: digest(fates, [])
  noticed_by:
    - tests/unit/ingest/ledger/test_ledger.py::test_each_decision_about_rows_adds_to_the_last_and_retires_no_other_row

- mutation: A second decision about a delivery's rows replaces the first
  file: src/lakeweir/ingest/ledger/batch.py
  old: resolved[decision.entity, decision.delivery].update(decision.rows)
  new: resolved[decision.entity, decision.delivery] = set(decision.rows)
  noticed_by:
    - tests/unit/ingest/ledger/test_ledger.py::test_each_decision_about_rows_adds_to_the_last_and_retires_no_other_row

- mutation: A file may lack a column that computed money reads
  file: src/lakeweir/ingest/binding.py
  old: of_money |= {
  new: of_money = {
  noticed_by:
    - tests/unit/ingest/holds/test_drift.py::test_a_delivery_is_held_when_it_lacks

- mutation: Clearing takes a file that another manifest still waits with
  file: src/lakeweir/ingest/ledger/clearing.py
  old: 'if entry.path not in awaited:'
  new: 'if True:'
  noticed_by:
    - tests/unit/ingest/ledger/test_open_deliveries.py::test_setting_aside_leaves_a_file_that_a_newer_manifest_names

- mutation: Clearing leaves no note for after a crash
  file: src/lakeweir/ingest/ledger/clearing.py
  old: create_record(lake, path, note)
  new: pass
  noticed_by:
    - tests/integration/ingest/test_interference.py::test_no_crash_leaves_an_accepted_file_in_landing_as_if_it_had_never_loaded

- mutation: A file with more records than its manifest says is accepted
  file: src/lakeweir/ingest/ledger/control_totals.py
  old: not self.is_right and
  new: self.difference > sum(self.skipped) and
  noticed_by:
    - tests/unit/ingest/test_verification.py::test_of_several_causes_the_first_is_given

- mutation: A delivery is retired although its files have changed since the verdict
  file: src/lakeweir/ingest/ledger/decisions.py
  old: 'if versions(found) != delivery.versions:'
  new: 'if False:'
  noticed_by:
    - tests/integration/cloud/intake/test_events.py::test_a_delivery_fixed_while_a_person_is_asked_is_not_set_aside

- mutation: A manifest may list a file twice
  file: src/lakeweir/ingest/manifest.py
  old: "if times > 1:\n            raise ValueError(f\"files:"
  new: "if times > 2:\n            raise ValueError(f\"files:"
  noticed_by:
    - tests/unit/ingest/test_manifests.py::test_a_file_listed_twice_is_rejected

- mutation: The order of a manifest's files makes it another delivery
  file: src/lakeweir/ingest/manifest.py
  old: digest(sorted(file.sha256 for file in self.files))
  new: digest([file.sha256 for file in self.files])
  noticed_by:
    - tests/unit/ingest/ledger/test_ledger.py::test_the_same_files_in_another_order_are_a_resend

- mutation: A changed archive file is read again without a word
  file: src/lakeweir/ingest/verify/reread.py
  old: raise_first(scan.faults)
  new: pass
  noticed_by:
    - tests/unit/ingest/ledger/test_reread.py::test_a_changed_archive_is_not_read_until_it_is_restored

- mutation: Bronze keeps its rows when other columns make another row the header
  file: src/lakeweir/ingest/verify/reread.py
  old: 'if not changed:'
  new: 'if True:'
  noticed_by:
    - tests/unit/ingest/ledger/test_recounts.py::test_a_new_column_that_makes_another_row_the_header_replaces_the_rows

- mutation: A total above the manifest's is accepted
  file: src/lakeweir/ingest/verify/scan.py
  old: total.sum != claimed_sum(
  new: total.sum < claimed_sum(
  noticed_by:
    - tests/unit/ingest/test_totals.py::test_minor_units_are_totalled_in_their_own_currency

- mutation: A total without a currency is compared with only the first of several
  file: src/lakeweir/ingest/verify/scan.py
  old: 'if len(found) > 1:'
  new: 'if False:'
  noticed_by:
    - tests/unit/ingest/test_totals.py::test_a_total_without_a_currency_does_not_stand_for_one_of_several

- mutation: A changed currency rule leaves the totals as they were
  file: src/lakeweir/ingest/ledger/control_totals.py
  old: digest(columns, currency, entity.currency_code,
  new: digest(columns, currency, None,
  noticed_by:
    - tests/unit/ingest/ledger/test_reread.py::test_totals_follow_the_rules_and_the_rows_stay

- mutation: Deliveries are admitted in the order of their names, and not of their coming
  file: src/lakeweir/ingest/sweep.py
  old: (entry.modified, entry.path)
  new: entry.path
  noticed_by:
    - tests/unit/ingest/ledger/test_ledger.py::test_of_two_rivals_for_one_id_the_one_that_came_first_lands

- mutation: A damaged transfer is retired for an accepted delivery with other content
  file: src/lakeweir/ingest/sweep.py
  old: ' and whole.manifest.content == delivery.content'
  new: ""
  noticed_by:
    - tests/unit/ingest/ledger/test_open_deliveries.py::test_it_stays_open_when_other_files_take_its_id

- mutation: A held delivery is not looked at again when the rules change
  file: src/lakeweir/ingest/sweep.py
  old: is_left or delivery.rules == self._rules
  new: is_left or delivery.rules is not None
  noticed_by:
    - tests/unit/ingest/ledger/test_open_deliveries.py::test_an_open_delivery_is_looked_at_again_only_when_its_files_or_the_rules_change

- mutation: Only the last chunk's overlong values count as unfit
  file: src/lakeweir/ingest/verify/totals.py
  old: '[total.unfit, more.unfit]'
  new: '[more.unfit]'
  noticed_by:
    - tests/unit/ingest/test_totals.py::test_what_is_unfit_or_unreadable_adds_up_over_chunks

- mutation: A currency in lower case gets a total of its own
  file: src/lakeweir/ingest/verify/totals.py
  old: pc.utf8_upper(text_of(entity, rows, currency.column))
  new: text_of(entity, rows, currency.column)
  noticed_by:
    - tests/unit/ingest/test_totals.py::test_minor_units_are_totalled_in_their_own_currency
