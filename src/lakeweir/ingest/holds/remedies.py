"""The advice that both the content checks and the history checks give with a hold."""

from lakeweir.project.rules.entities import Entity

ORIGINAL_IDS = (
    "Deliver the original export, which no spreadsheet has saved, or have the ids written as text."
)
UNLISTED_SHEET = (
    "If its records should count, take file.sheet away, so that every sheet with the header is "
    "read. List any sheet that should not count in file.leave_out."
)


def other_format(option: str, value: str) -> str:
    # A rule covers every delivery of its entity, the earlier ones too.
    return (
        f"If all of this entity's files are written so, set `{option}: {value}`. "
        "If only this one is, have it exported like the others."
    )


def other_currency(name: str) -> str:
    return (
        f"If {name} is always in that currency, give it `currency: {{code: CODE}}`. "
        "If only this file's is, give the file an entity of its own."
    )


def other_mark(entity: Entity) -> str:
    return other_format("file.decimal_mark", '","' if entity.file.decimal_mark == "." else '"."')


def other_unit(entity: Entity, name: str) -> str:
    is_minor = str(not entity.columns[name].minor_units).lower()
    return other_format(f"columns.{name}.minor_units", is_minor)


def other_sign(name: str, column: str) -> str:
    return (
        f"If {column} gives the sign, declare it as text, read {name} under another name, and "
        f"`compute` {name} from the two. If it is only information, declaring it is enough."
    )
