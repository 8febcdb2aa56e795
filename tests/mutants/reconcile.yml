- mutation: A mirror is compared by its totals, so that two keys' errors cancel
  file: src/lakeweir/reconcile/layers/agreement.py
  old: self.gold.queries.checksum(side.groups, side.amounts)
  new: '"sum(0)"'
  noticed_by:
    - tests/integration/reconcile/test_ladder.py::test_a_damaged_fact_fails_silver_to_gold

- mutation: A key that is repeated in Gold is not extra
  file: src/lakeweir/reconcile/layers/sql/compare.sql
  old: "'actual_records > expected_records'"
  new: "'actual_records > 0 and expected_records = 0'"
  noticed_by:
    - tests/integration/reconcile/test_ladder.py::test_a_damaged_fact_fails_silver_to_gold

- mutation: An amount in another currency in Gold passes
  file: src/lakeweir/reconcile/layers/agreement.py
  old: 'if row["mixed"]:'
  new: 'if False:'
  noticed_by:
    - tests/integration/reconcile/test_ladder.py::test_a_damaged_fact_fails_silver_to_gold

- mutation: Rows added to an exported file pass
  file: src/lakeweir/reconcile/layers/exports.py
  old: max(row["differing"], row["actual"] - row["expected"])
  new: row["differing"]
  noticed_by:
    - tests/integration/reconcile/test_ladder.py::test_an_export_with_every_row_and_one_more_fails_gold_to_report

- mutation: Silver passes although its rows were never retired
  file: src/lakeweir/reconcile/layers/bronze_to_silver.py
  old: Comparison(decided, retired)
  new: Comparison(decided, decided)
  noticed_by:
    - tests/integration/reconcile/test_ladder.py::test_a_retirement_that_silver_has_not_seen_fails_bronze_to_silver

- mutation: Keys are only counted, so that a changed one passes
  file: src/lakeweir/reconcile/layers/bronze_to_silver.py
  old: if delivered == accounted else
  new: if delivered.count == accounted.count else
  noticed_by:
    - tests/integration/reconcile/test_ladder.py::test_damaged_silver_fails_bronze_to_silver

- mutation: A Silver that did not build passes on its old figures
  file: src/lakeweir/reconcile/layers/bronze_to_silver.py
  old: not is_built and not rows_result.is_problem
  new: 'False'
  noticed_by:
    - tests/integration/reconcile/test_partial.py::test_silver_that_did_not_build_fails_even_where_its_old_figures_add_up

- mutation: A delivery that only the later hop has is not compared
  file: src/lakeweir/reconcile/layers/measures.py
  old: sorted({*self.expected, *self.actual})
  new: sorted(self.expected)
  noticed_by:
    - tests/unit/reconcile/test_landed.py::test_more_money_than_was_accepted_is_a_duplicate_load_whatever_its_sign

- mutation: Refunds that landed twice are said not to have landed
  file: src/lakeweir/reconcile/layers/file_to_bronze.py
  old: abs(actual) > abs(expected)
  new: actual > expected
  noticed_by:
    - tests/unit/reconcile/test_landed.py::test_more_money_than_was_accepted_is_a_duplicate_load_whatever_its_sign

- mutation: Exceptions at exactly the tolerated percent fail
  file: src/lakeweir/reconcile/matching/business.py
  old: self.exceptions * 100 > self.tolerance.percent
  new: self.exceptions * 100 >= self.tolerance.percent
  noticed_by:
    - tests/unit/reconcile/matching/test_matcher.py::test_tolerance_is_judged_on_absolute_differences_against_the_gross

- mutation: Exceptions at exactly the tolerated amount fail
  file: src/lakeweir/reconcile/matching/business.py
  old: self.exceptions > (self.tolerance.amount or 0)
  new: self.exceptions >= (self.tolerance.amount or 0)
  noticed_by:
    - tests/unit/reconcile/matching/test_matcher.py::test_tolerance_is_judged_on_absolute_differences_against_the_gross

- mutation: One counterparty's gross covers another's exceptions
  file: src/lakeweir/reconcile/matching/business.py
  old: (group["counterparty"], group["business_day"])
  new: (None, group["business_day"])
  noticed_by:
    - tests/unit/reconcile/test_tolerance.py::test_only_the_gross_of_its_own_counterparty_and_day_covers_an_exception

- mutation: A business check keeps its old matches when a side has changed
  file: src/lakeweir/reconcile/matching/matcher.py
  old: '[table for side in items.sides for table in side.tables]'
  new: ()
  noticed_by:
    - tests/unit/reconcile/matching/test_matcher.py::test_items_are_added_up_again_only_for_the_days_on_which_a_side_has_changed

- mutation: Differences of opposite signs cancel within the tolerance
  file: src/lakeweir/reconcile/matching/sql/business_groups.sql
  old: sum(abs(amount)) as size
  new: abs(sum(amount)) as size
  noticed_by:
    - tests/unit/reconcile/test_tolerance.py::test_differences_of_one_cause_and_opposite_signs_do_not_cancel

- mutation: An item falls due a day early
  file: src/lakeweir/reconcile/matching/sql/match.sql
  old: business_day >= date '{{ in_time_from }}'
  new: business_day > date '{{ in_time_from }}'
  noticed_by:
    - tests/unit/reconcile/matching/test_matcher.py::test_with_no_new_file_an_item_turns_overdue_when_its_last_local_day_ends

- mutation: A write-off covers whatever the difference has since become
  file: src/lakeweir/reconcile/matching/sql/match.sql
  old: and _amount = amount
  new: ""
  noticed_by:
    - tests/unit/reconcile/matching/test_decisions.py::test_an_accepted_break_is_written_off_until_its_amount_changes

- mutation: A write-off holds in every currency
  file: src/lakeweir/reconcile/matching/sql/match.sql
  old: on _key = item_key and _currency = coalesce(currency, '')
  new: on _key = item_key
  noticed_by:
    - tests/unit/reconcile/test_tolerance.py::test_a_write_off_holds_only_in_its_currency

- mutation: A decision under one check holds under every other
  file: src/lakeweir/reconcile/matching/matcher.py
  old: ' if decision.check == name'
  new: ""
  noticed_by:
    - tests/unit/reconcile/test_tolerance.py::test_a_decision_holds_only_under_its_own_check

- mutation: A line dated after the run's day settles an item
  file: src/lakeweir/reconcile/matching/items.py
  old: '"cut_off": self.timing.today'
  new: '"cut_off": self.timing.horizon'
  noticed_by:
    - tests/unit/reconcile/matching/test_cut_off.py::test_a_line_dated_later_settles_nothing_and_is_no_break

- mutation: A holiday counts as a business day
  file: src/lakeweir/reconcile/calendar.py
  old: ' and day not in self.holidays'
  new: ""
  noticed_by:
    - tests/unit/reconcile/test_expected.py::test_weekends_and_holidays_are_not_business_days

- mutation: A retired delivery still covers its day
  file: src/lakeweir/reconcile/layers/expected.py
  old: ' and not batch.retirement(accepted)'
  new: ""
  noticed_by:
    - tests/unit/reconcile/test_expected.py::test_a_retired_delivery_counts_for_no_day

- mutation: A delivery is not yet missing at the very moment that it falls due
  file: src/lakeweir/reconcile/layers/expected.py
  old: overdue_at > batch.as_of
  new: overdue_at >= batch.as_of
  noticed_by:
    - tests/unit/reconcile/test_expected.py::test_a_day_is_missing_once_its_grace_has_run_out

- mutation: A model's result stands when only the table that it is compared with has changed
  file: src/lakeweir/reconcile/ladder.py
  old: '[model.table, *model.upstream.values()]'
  new: '[model.table]'
  noticed_by:
    - tests/integration/reconcile/test_partial.py::test_a_model_that_was_not_built_is_checked_again_once_its_source_has_changed

- mutation: A batch's partial check clears an earlier problem
  file: src/lakeweir/reconcile/ladder.py
  old: (*problems, *layers,
  new: (*layers,
  noticed_by:
    - tests/integration/reconcile/test_partial.py::test_amid_a_backlog_damage_is_found_and_what_only_the_whole_ladder_checks_stays

- mutation: A total that now reads higher than its manifest says passes
  file: src/lakeweir/reconcile/layers/source_to_file.py
  old: in rows if x != y
  new: in rows if x > y
  noticed_by:
    - tests/unit/ingest/ledger/test_recounts.py::test_a_total_that_reads_otherwise_under_new_options_fails_the_first_rung

- mutation: A stored item stays when its lines have left a day
  file: src/lakeweir/reconcile/matching/sql/items.sql
  old: "where {{ within('first_day', 'last_day') }}"
  new: "where false"
  noticed_by:
    - tests/integration/matching/test_kept.py

- mutation: Stored items keep a match that was withdrawn
  file: src/lakeweir/reconcile/matching/items.py
  old: " or not before.matches <= now.matches"
  new: ""
  noticed_by:
    - tests/integration/matching/test_kept.py

- mutation: Lines that were after the cut-off stay so once their day has come
  file: src/lakeweir/reconcile/matching/items.py
  old: "days.setdefault(day, [periods])"
  new: "days.setdefault(day, [])"
  noticed_by:
    - tests/integration/matching/test_kept.py

- mutation: A summary is compared by its totals, so that two groups' errors cancel
  file: src/lakeweir/reconcile/layers/agreement.py
  old: "groups=() if is_mirror else tuple(side.groups)"
  new: "groups=()"
  noticed_by:
    - tests/integration/reconcile/test_ladder.py

- mutation: A day's kept totals stay when all its rows have gone
  file: src/lakeweir/reconcile/changes.py
  old: "return not value or value in self.values or is_later"
  new: "return False"
  noticed_by:
    - tests/integration/matching/test_kept.py::test_a_check_over_a_fact_by_day_follows_a_correction_to_another_day

- mutation: Totals are trusted after another program has written to the database
  file: src/lakeweir/app/session/local_runner.py
  old: "yield is_intact"
  new: "yield True"
  noticed_by:
    - tests/integration/reconcile/test_memory.py::test_a_run_finds_damage_in_the_rows_of_an_earlier_delivery
