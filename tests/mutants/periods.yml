- mutation: A run overlooks a closed figure that has fallen
  file: src/lakeweir/periods/restated.py
  old: for each in changes if each.difference)
  new: for each in changes if each.difference > 0)
  noticed_by:
    - tests/integration/periods/test_bridge.py::test_a_renamed_entity_is_no_change_and_a_dropped_amount_is

- mutation: A period includes the first moment of the next
  file: src/lakeweir/periods/tables.py
  old: '>= {start} and {self.time} < {end}'
  new: '>= {start} and {self.time} <= {end}'
  noticed_by:
    - tests/integration/periods/test_bridge.py::test_each_cause_has_its_amount_and_leads_to_key_file_and_row

- mutation: The bridge takes a later snapshot for the period's last
  file: src/lakeweir/periods/sources.py
  old: if end is None or as_of < end
  new: if end is None or as_of
  noticed_by:
    - tests/integration/periods/test_bridge.py::test_a_snapshot_is_reported_as_it_stood_at_the_end

- mutation: The bridge takes a key's oldest version for its row
  file: src/lakeweir/periods/sql/causes.sql
  old: _version desc nulls last
  new: _version nulls last
  noticed_by:
    - tests/integration/periods/test_bridge.py::test_each_cause_has_its_amount_and_leads_to_key_file_and_row
