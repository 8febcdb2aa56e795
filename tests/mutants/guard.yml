- mutation: A day's bill stands alone after 48 hours
  file: src/lakeweir/guard/estimate/bill.py
  old: timedelta(hours=72)
  new: timedelta(hours=48)
  noticed_by:
    - tests/unit/guard/test_rule.py::test_a_days_bill_stands_alone_once_it_was_read_over_72_hours_later

- mutation: The first of the month is left off the month's bill
  file: src/lakeweir/guard/estimate/bill.py
  old: if day >= this
  new: if day > this
  noticed_by:
    - tests/unit/guard/test_rule.py::test_the_kill_counts_the_fixed_costs_still_to_come

- mutation: A bill in another currency is taken for the budget's
  file: src/lakeweir/guard/estimate/bill.py
  old: _converted(charges.days, rate) if other else charges.days
  new: charges.days
  noticed_by:
    - tests/integration/cloud/guard/test_prices.py::test_a_bill_in_another_currency_is_converted_and_can_kill

- mutation: The kill waits until the kill point is passed
  file: src/lakeweir/guard/rule/decide.py
  old: committed >= facts.kill_point
  new: committed > facts.kill_point
  noticed_by:
    - tests/unit/guard/test_rule.py::test_the_kill_counts_the_fixed_costs_still_to_come

- mutation: The fixed costs still to come are not committed
  file: src/lakeweir/guard/rule/decide.py
  old: spend + facts.fixed_to_come()
  new: spend
  noticed_by:
    - tests/unit/guard/test_rule.py::test_the_kill_counts_the_fixed_costs_still_to_come

- mutation: The kill looks ahead one tick, and not three
  file: src/lakeweir/guard/rule/decide.py
  old: _LOOK_AHEAD = timedelta(minutes=15)
  new: _LOOK_AHEAD = timedelta(minutes=5)
  noticed_by:
    - tests/unit/guard/test_rule.py::test_it_fires_sooner_if_a_quarter_of_an_hour_would_pass_the_budget

- mutation: A raised budget never ends
  file: src/lakeweir/guard/rule/facts.py
  old: ' and self.now.date() <= allowance.until'
  new: ""
  noticed_by:
    - tests/integration/cloud/guard/test_kill.py::test_a_raised_budget_moves_the_kill_point_for_as_long_as_it_was_given

- mutation: A raised budget ends a day early
  file: src/lakeweir/guard/rule/facts.py
  old: self.now.date() <= allowance.until
  new: self.now.date() < allowance.until
  noticed_by:
    - tests/integration/cloud/guard/test_kill.py::test_a_raised_budget_moves_the_kill_point_for_as_long_as_it_was_given

- mutation: A settled day that is missing from the bill costs nothing
  file: src/lakeweir/guard/rule/facts.py
  old: (day >= settled_before or day not in bill)
  new: day >= settled_before
  noticed_by:
    - tests/unit/guard/test_rule.py::test_a_day_that_the_bill_leaves_out_is_not_free

- mutation: A meter that was billed above its estimate lowers the spend
  file: src/lakeweir/guard/rule/facts.py
  old: billed.get(meter, 0)) > 0
  new: billed.get(meter, 0)) != 0
  noticed_by:
    - tests/unit/guard/test_rule.py::test_spend_is_the_larger_of_billed_and_estimated_for_each_day_and_meter

- mutation: The look ahead takes machines to be free in a trial
  file: src/lakeweir/guard/rule/facts.py
  old: paid_from if draw.meter in DBUS else now
  new: paid_from
  noticed_by:
    - tests/unit/guard/test_rule.py::test_a_trial_makes_dbus_free_and_not_the_machines_under_them

- mutation: The estimate takes machines to be free in a trial
  file: src/lakeweir/guard/estimate/usage.py
  old: 'if free_until and draw.meter in DBUS:'
  new: 'if free_until:'
  noticed_by:
    - tests/unit/guard/test_rule.py::test_a_trial_makes_dbus_free_and_not_the_machines_under_them

- mutation: The first tick does not read back to the start of the month
  file: src/lakeweir/guard/estimate/usage.py
  old: read_at=start_of(month_of(now))
  new: read_at=now
  noticed_by:
    - tests/unit/guard/test_metering.py::test_the_first_look_counts_what_ran_earlier_in_the_month

- mutation: A warehouse of several clusters is priced as one
  file: src/lakeweir/guard/estimate/hourly_cost.py
  old: max(compute.units, 1) * DBUS_PER_HOUR
  new: DBUS_PER_HOUR
  noticed_by:
    - tests/unit/guard/test_sizes.py::test_a_warehouse_draws_for_each_of_its_clusters_and_at_least_for_one

- mutation: A warehouse of an unknown size is priced as the smallest
  file: src/lakeweir/guard/estimate/hourly_cost.py
  old: compute.size, _DBUS_OF_THE_LARGEST
  new: compute.size, 4
  noticed_by:
    - tests/unit/guard/test_sizes.py::test_a_warehouse_draws_by_its_size_and_one_of_no_known_size_as_the_largest

- mutation: What ran while the workspace could not be read is never counted
  file: src/lakeweir/guard/estimate/metering.py
  old: ticked_at=now, failing_since=since
  new: ticked_at=now, read_at=now, failing_since=since
  noticed_by:
    - tests/integration/cloud/guard/test_spend.py::test_a_login_that_sees_only_a_part_is_not_believed

- mutation: A warehouse's idle time after a query costs nothing
  file: src/lakeweir/guard/estimate/metering.py
  old: (q.end or self._now) + idle
  new: q.end or self._now
  noticed_by:
    - tests/unit/guard/test_metering.py::test_a_warehouse_is_counted_for_as_long_as_it_was_on

- mutation: Overlapping queries are each paid for
  file: src/lakeweir/guard/estimate/metering.py
  old: "            first = end\n"
  new: ""
  noticed_by:
    - tests/unit/guard/test_metering.py::test_a_warehouse_is_counted_for_as_long_as_it_was_on

- mutation: A client that came back before it was locked out keeps running
  file: src/lakeweir/guard/enforcement/kill_switch.py
  old: 'self._stop(self._survey())  # A client'
  new: 'self._survey()  # A client'
  noticed_by:
    - tests/unit/guard/test_enforce.py::test_a_warehouse_that_is_woken_before_its_client_is_locked_out_is_stopped_in_that_pass

- mutation: A second change forgets the settings from before the first
  file: src/lakeweir/guard/enforcement/kill_switch.py
  old: remembered = _combined(earlier.was if earlier else {}, was)
  new: remembered = was
  noticed_by:
    - tests/integration/cloud/guard/test_kill.py::test_what_people_change_under_the_latch_is_held_and_then_kept

- mutation: A new workspace lifts the latch
  file: src/lakeweir/guard/enforcement/state.py
  old: Switch(latch=latch, generation=number
  new: Switch(generation=number
  noticed_by:
    - tests/unit/guard/test_rule.py::test_the_latch_outlasts_its_workspace

- mutation: DBUs stay free for as long as the SKU cannot be read
  file: src/lakeweir/guard/watch.py
  old: ' if facts.now - since < _SKU_HOLDS_FOR else None'
  new: ""
  noticed_by:
    - tests/integration/cloud/guard/test_spend.py::test_an_unreadable_sku_is_reported_before_it_ends_what_is_free

- mutation: The estimate, and not the bill, settles which workspace is to be deleted
  file: src/lakeweir/guard/rule/teardown.py
  old: is_reached = facts.bill.of_month(facts.month) >= facts.limit
  new: is_reached = facts.spend(facts.month) >= facts.limit
  noticed_by:
    - tests/unit/guard/test_rule.py::test_the_workspace_to_go_is_the_one_that_stands_when_the_bill_reaches_the_budget

- mutation: The workspace is deleted although the bill has fallen below the budget again
  file: src/lakeweir/guard/rule/teardown.py
  old: 'if billed >= facts.limit and'
  new: 'if True and'
  noticed_by:
    - tests/unit/guard/test_rule.py::test_a_bill_that_is_corrected_to_below_the_budget_orders_no_teardown

- mutation: A workspace that was upgraded is deleted when its trial would have ended
  file: src/lakeweir/guard/enforcement/teardown.py
  old: 'if not self._resources.is_trial(generation.workspace_id):'
  new: 'if False:'
  noticed_by:
    - tests/integration/cloud/guard/test_teardown.py::test_a_workspace_upgraded_from_trial_to_paid_is_not_deleted

- mutation: A workspace built in place of the deleted one is deleted too
  file: src/lakeweir/guard/enforcement/teardown.py
  old: presence != "gone" and order.is_workspace_gone
  new: 'False'
  noticed_by:
    - tests/integration/cloud/guard/test_teardown.py::test_a_workspace_built_half_way_through_is_left_alone

- mutation: Calibration compares with the generous estimate
  file: src/lakeweir/guard/estimate/calibration.py
  old: " - usage.unsure.get(day, {}).get(meter, 0)"
  new: ""
  noticed_by:
    - tests/unit/guard/test_calibration.py::test_a_generous_estimate_does_not_hide_a_higher_price

- mutation: Calibration takes one odd day to go on
  file: src/lakeweir/guard/estimate/calibration.py
  old: recent)])[-2]
  new: recent)])[-1]
  noticed_by:
    - tests/unit/guard/test_calibration.py::test_one_odd_day_teaches_nothing

- mutation: Calibration leaves a meter that was not used yet too cheap
  file: src/lakeweir/guard/estimate/calibration.py
  old: _ONE if meter in FIXED else usual
  new: _ONE
  noticed_by:
    - tests/unit/guard/test_calibration.py::test_prices_that_were_higher_raise_what_is_not_billed_yet

- mutation: Calibration takes any excess for a wrong price
  file: src/lakeweir/guard/estimate/calibration.py
  old: "too_dear <= 1 and "
  new: ""
  noticed_by:
    - tests/unit/guard/test_pages.py::test_what_may_be_a_wrong_price_is_no_burner

- mutation: The pace keeps no room below the kill
  file: src/lakeweir/guard/rule/pace.py
  old: " - facts.limit / 20"
  new: ""
  noticed_by:
    - tests/integration/cloud/guard/test_pace.py::test_no_run_starts_that_would_come_near_the_kill

- mutation: The pace ignores the pipeline's share
  file: src/lakeweir/guard/rule/pace.py
  old: facts.budget.pipeline_percent / 100
  new: 50 / 100
  noticed_by:
    - tests/integration/cloud/guard/test_pace.py::test_a_larger_share_loads_sooner

- mutation: The margin trusts notebooks that no bill has shown
  file: src/lakeweir/guard/rule/decide.py
  old: if day >= facts.month), _ZERO)
  new: if day >= facts.month), _ZERO) * 0
  noticed_by:
    - tests/unit/guard/test_rule.py::test_room_is_kept_for_two_days_of_notebooks_that_no_bill_has_shown

- mutation: The heartbeat leaves no time to stop
  file: src/lakeweir/guard/enforcement/heartbeat.py
  old: " - burn * _TO_STOP_FOR_GOOD"
  new: ""
  noticed_by:
    - tests/unit/guard/test_heartbeat.py::test_it_is_safe_until_only_the_time_to_stop_is_left

- mutation: The heartbeat waits two ticks even near the kill point
  file: src/lakeweir/guard/enforcement/heartbeat.py
  old: min(now + SILENT_AFTER, max(now + _ONE_MISSED_TICK, safe_until))
  new: now + SILENT_AFTER
  noticed_by:
    - tests/unit/guard/test_heartbeat.py::test_it_is_safe_until_only_the_time_to_stop_is_left
