"""What a Delta table keeps of old rows, and what removes it, as the documentation says."""

from dataclasses import dataclass, field

import pyarrow as pa

from tests.standins.databricks.warehouse_text import NAME, refuse, texts


@dataclass
class History:
    properties: dict = field(default_factory=dict)
    has_soft_deletes: bool = False
    has_old_files: bool = False


def history_handlers(existing):
    def history(name):
        if existing(name).kind == "VIEW":
            refuse("EXPECT_TABLE_NOT_VIEW", name)
        return existing(name).history

    def show(name):
        found = history(name).properties
        return pa.table({"key": list(found), "value": list(found.values())})

    def set_(name, listed):
        given = texts(listed)
        history(name).properties.update(zip(given[::2], given[1::2], strict=True))

    def unset(name, listed):
        for key in texts(listed):
            history(name).properties.pop(key, None)

    def purge(name, action):
        if action.lower() != "purge":
            refuse("PARSE_SYNTAX_ERROR", action)
        table = history(name)
        table.has_old_files |= table.has_soft_deletes
        table.has_soft_deletes = False

    def vacuum(name):
        table = history(name)
        if table.properties.get("delta.deletedFileRetentionDuration") == "interval 0 hours":
            table.has_old_files = False

    return {
        rf"show tblproperties ({NAME})": show,
        rf"alter table ({NAME}) set tblproperties \((~*)\)": set_,
        rf"alter table ({NAME}) unset tblproperties if exists \((~*)\)": unset,
        rf"reorg table ({NAME}) apply \((~*)\)": purge,
        rf"vacuum ({NAME})": vacuum,
    }
