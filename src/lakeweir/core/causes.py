"""Every cause that Lakeweir reports, with its meaning, its remedy and its runbook.

The command line, the report, alerts and the manual's reference all read this one list.
"""

from enum import Enum, StrEnum, auto
from functools import partial
from typing import Self

_DELIVERY, _BREAK = "rejected-or-missing-delivery", "reconciliation-break"
_LOAD, _GUARD, _SECRET = "bad-load-and-backfill", "guard-silent", "rotating-a-secret"
_RETIRE = "retire it with `weir delivery retire`."
_FOREIGN_ID = (
    "If the sender sent that id before senders were declared, list it under its "
    f"`earlier_deliveries` in weir.yml. Otherwise have the manifest corrected, or {_RETIRE}"
)
_REBUILD = "`weir run` catches up; if it is still off, `weir run --full-refresh` rebuilds."
_MODEL = "Check the model against its `meta`; `weir run --full-refresh` rebuilds."
_SETTLE = f"Edit the rules, load it as it is with `weir delivery release`, or {_RETIRE}"
_COVER = "Correct the checks' `where`, or say what those lines are under `coverage` in the rules."
_DECIDE = "`weir explain CHECK` shows why; `weir break` records what you decide."
_EXPLAIN_CHANGE = (
    "`weir changes MONTH` shows why. Then report it anew with `weir close MONTH`, "
    "or let it stand with `weir period acknowledge MONTH --reason TEXT`."
)
_CHANNEL = "Check its settings and its secret. `weir doctor --test-alerts` tries it."


class Group(Enum):
    """A category of causes, with the default remedy and runbook for its members."""

    WAITING = "A waiting delivery", f"It loads once its files are there. Or {_RETIRE}", _DELIVERY
    REJECTED = "A rejected delivery", f"Have it sent again, or {_RETIRE}", _DELIVERY
    RESENT = "A delivery that came again", "Nothing needs doing.", _DELIVERY
    HELD = "A held delivery", _SETTLE, _DELIVERY
    ROW = "A quarantined row", "Have the row corrected, or fix the rule.", _DELIVERY
    RUNG = "A check of the ladder", _REBUILD, _BREAK
    BREAK = "A break", _DECIDE, _BREAK
    PERIOD = "A closed period", _EXPLAIN_CHANGE, "closed-period-changed"
    RUN = "A run", "`weir run` carries on from there.", _LOAD
    CLOUD = "An environment in Azure", "`weir deploy` finishes it.", _LOAD

    def __init__(self, title: str, remedy: str, runbook: str) -> None:
        self.title, self.remedy, self.runbook = title, remedy, runbook


class _Entry(auto):
    """The definition of one cause. As an `auto`, its enum value is the cause's name."""

    def __init__(
        self, group: Group, meaning: str, remedy: str = "", runbook: str = "", *, safe: bool = False
    ) -> None:
        super().__init__()
        self.group, self.meaning, self.is_safe = group, meaning, safe
        self.remedy, self.runbook = remedy or group.remedy, runbook or group.runbook
        _ENTRIES.append(self)


_ENTRIES: list[_Entry] = []
_waiting, _rejected, _resent, _held, _row, _rung, _break, _period, _run, _cloud = (
    partial(_Entry, group) for group in Group
)


class Cause(StrEnum):
    """A cause's code. A delivery with several is reported under the one that comes first here."""

    group: Group
    meaning: str
    remedy: str
    runbook: str
    is_safe: bool
    """True if its details never quote a row's data, and so are safe to mail."""

    @staticmethod
    def _generate_next_value_(name: str, *_: object) -> str:
        return name

    def __init__(self, code: str) -> None:
        entry = next(each for each in _ENTRIES if each.value == code)
        self.group, self.meaning, self.is_safe = entry.group, entry.meaning, entry.is_safe
        self.remedy, self.runbook = entry.remedy, entry.runbook

    @classmethod
    def lookup(cls, code: str | None) -> Self | None:
        """Return the cause with this code, or None for one that a business check defines."""
        return cls.__members__.get(code or "")

    ENTITY_NOT_ALLOWED = _rejected(
        "Its sender may not deliver this entity.",
        f"If the sender may deliver it, say so under `senders` in weir.yml. Otherwise {_RETIRE}",
        safe=True,
    )
    ID_NOT_ALLOWED = _rejected("Its id belongs to another sender.", _FOREIGN_ID, safe=True)
    SUPERSEDES_NOT_ALLOWED = _rejected(
        "It would replace another sender's delivery.", _FOREIGN_ID, safe=True
    )
    FILE_MISSING = _waiting("A file that its manifest names has not arrived.", safe=True)
    BAD_MANIFEST = _rejected("Its manifest is not valid.")
    SHORT_READ = _rejected("A file is shorter than its manifest says.", safe=True)
    SIZE_MISMATCH = _rejected("A file is longer than its manifest says.", safe=True)
    LEFT_TO_JOB = _waiting(
        "It is too large for a Function.",
        "A run starts for it within minutes.",
        safe=True,
    )
    NOT_VERIFIED = _rejected("Lakeweir failed while reading it. Each run tries again.", safe=True)
    HASH_MISMATCH = _rejected("A file is not the one that its manifest describes.", safe=True)
    UNREADABLE_FILE = _rejected("A file, or the place where it lies, cannot be read.")
    ROW_COUNT_MISMATCH = _rejected("A file has more or fewer rows than its manifest.", safe=True)
    TOTAL_MISMATCH = _rejected("Its amounts do not come to its manifest's total.")
    DELIVERY_CONFLICT = _rejected("Its id was already used for other content.", safe=True)
    FINGERPRINT_MISMATCH = _rejected("It would mix synthetic data with other data.", safe=True)
    RESEND = _resent("It was sent twice, and counted once.", safe=True)

    CARD_NUMBERS = _held(
        "It has what look like full card numbers.",
        "Have it sent without them, or retire it, and then run `weir delivery purge`. "
        "Only `allow_card_numbers` in the rules lets it load.",
    )
    SCHEMA_DRIFT = _held("A column that the rules need is absent, or is there twice.")
    CUT_SHORT = _held("A file ends early, or says that there is more.")
    STRAY_QUOTE = _held("A quoted value has swallowed what look like other rows.")
    UNREAD_ROWS = _held("A file has records in a place that the rules do not read.")
    DOUBTFUL_ROW = _held("A row could be a record or a total.")
    DAMAGED_IDS = _held("Its ids look rounded or reformatted, as by a spreadsheet.")
    OTHER_DATE_ORDER = _held("Its dates seem to have day and month the other way round.")
    OTHER_DECIMAL_MARK = _held("Its numbers seem to use the other decimal mark.")
    OTHER_UNIT = _held("Its values seem to be in another unit, such as pence or thousands.")
    OTHER_CURRENCY = _held("It names another currency than the rules do.")
    FILE_TOTAL_MISMATCH = _held("A file's own total or closing balance disagrees with its rows.")
    FUTURE_AS_OF = _held("It is dated in the future, and would outrank later deliveries.")
    OTHER_SENDERS_KEYS = _held("It has a key that another sender sent first.")
    SUPERSEDES_UNKNOWN = _held("It replaces a delivery that has not arrived.")
    BAD_REPLACEMENT = _held("It would replace a delivery with a far shorter or different one.")
    SHORT_SNAPSHOT = _held("It has far fewer keys than the snapshot before it.")
    OVERLAP_UNDECIDED = _held("It shares a line with another file, and `files_overlap` is not set.")
    REPEATED_ROWS = _held("Its lines came before, and would count twice.")
    OVERLAP_MISMATCH = _held("Two files disagree about the days that both cover.")
    STATEMENT_GAP = _held("A statement does not open at the balance that the last one closed at.")
    CONFLICTING_EXPORT = _held("Two deliveries differ on a key, and no version decides.")

    MALFORMED_ROW = _row("The line has too many or too few fields, or is not a JSON object.")
    MISSING_KEY = _row("Its key is empty.")
    MISSING_REQUIRED = _row("A required column is empty.")
    BAD_VALUE = _row("A value is not of its column's type.")
    AMBIGUOUS_VALUE = _row("A value can be read in two ways.", "Set the option that it names.")
    LOST_PRECISION = _row("A value does not fit its type exactly.")
    NOT_ALLOWED = _row("A value is outside its column's `allowed`, `min`, `max` or `pattern`.")
    CHECK_FAILED = _row("It fails one of its entity's checks.")
    PARENT_MISSING = _row("Its parent row has not arrived.", "It loads when its parent does.")
    PARENT_QUARANTINED = _row("Its parent row is in quarantine.", "It loads when its parent does.")
    CONFLICTING_DUPLICATE = _row("Another row has the same key and version, and other values.")

    RECOUNTED = _rung("New file options changed what counts as a row.", "Nothing needs doing.")
    DELIVERY_MISSING = _rung(
        "An expected delivery has not arrived.",
        "Ask the sender. For a day with nothing to send, deliver only a header.",
        _DELIVERY,
        safe=True,
    )
    NO_FIRST_DAY = _rung(
        "An entity expects deliveries, and has no day to count from.",
        "Deliver with --as-of, or give `expected.since` in the rules.",
        _DELIVERY,
        safe=True,
    )
    BALANCE_BREAK = _rung(
        "A running balance does not follow from the lines before it.",
        "Deliver a statement that covers the gap; `weir explain CHECK` lists each. "
        "If no line is missing, look for one that two files word differently; "
        "then check the sign of balance.amount, and balance.per and order_by.",
    )
    NOT_LANDED = _rung("Bronze lacks rows that were delivered.", safe=True)
    DUPLICATE_LOAD = _rung("Bronze has more rows than were delivered.", safe=True)
    QUARANTINED = _rung(
        "Rows in quarantine account for the difference.", Group.ROW.remedy, safe=True
    )
    MUCH_QUARANTINED = _rung(
        "Too much of a delivery's rows or money is in quarantine.",
        "`weir quarantine list` shows the rows. Fix the rule, have the delivery corrected, or give "
        "them up with `weir quarantine resolve`. The limit is `max_quarantined_percent`, or 1%.",
        _DELIVERY,
        safe=True,
    )
    NOT_LOADED_TO_SILVER = _rung("Silver lacks rows that Bronze has.", safe=True)
    NO_RULES = _rung(
        "An entity has deliveries, and is no longer in the rules.",
        "Name it under `renamed_from:`, declare it again, or retire its deliveries.",
    )
    MISSING_IN_GOLD = _rung("A fact lacks rows of the table that it mirrors.", _MODEL)
    EXTRA_IN_GOLD = _rung("A fact has rows or money that its source does not.", _MODEL)
    VALUE_MISMATCH = _rung("A fact's amounts differ from those of its source.", _MODEL)
    REPORT_MISMATCH = _rung(
        "A summary or an export differs from the table that it was made from.",
        "Fix the summary or its `meta`, or write the export again.",
    )
    AMOUNT_EMPTIED = _rung(
        "A model made an amount empty, so its sums leave that money out.",
        "Deliver what is missing, such as a rate, or name a stand-in for each amount "
        "with coalesce() or `else`.",
    )
    CURRENCIES_MIXED = _rung(
        "A model adds amounts in different currencies together.",
        "Group by the currency, or convert first. An amount that is always in one "
        "currency needs a `currency` of its own in the rules.",
    )
    QUERY_FAILED = _rung(
        "A check could not be run.",
        "`weir run` tries it again. If it still fails, fix the check's declaration.",
    )

    EMPTY_AMOUNT = _break("One of its lines has no amount.")
    CURRENCY_MISMATCH = _break("The two sides have it in different currencies.")
    COUNTERPARTY_MISMATCH = _break("The two sides have it under different counterparties.")
    STALE_VERSION = _break("A newer version of our row is in quarantine.")
    FUTURE_DATE = _break("One of its lines is dated far in the future.")
    NOT_DUE = _break("The other side lacks it, and still has time.", "Nothing needs doing.")
    ONLY_OURS = _break("We have it, and the other side is overdue.")
    ONLY_THEIRS = _break("The other side has it, and we do not.")
    AMOUNT_MISMATCH = _break("Both sides have it, with different amounts.")
    MATCHED = _break("Someone matched it, and nothing is left.", "Nothing needs doing.")
    IN_NO_CHECK = _break("The checks' filters leave lines out that have money.", _COVER)
    IN_TWO_CHECKS = _break("Two checks' filters take the same lines.", _COVER)
    UNUSED_DECISION = _break("A decision no longer applies to any break.")
    CHECK_NOT_DECLARED = _break(
        "Decisions name a check that is no longer in the rules.",
        "Name it under `renamed_from:`, or withdraw its decisions.",
    )

    NOT_LOADED = _period("A delivery that may bear on it is waiting.", "`weir run` loads it.")
    PERIOD_CHANGED = _period("Its figures are no longer as they were reported.", safe=True)
    LATE_ROWS = _period("Rows of the period came after it was closed.")
    CORRECTED = _period("A later delivery changed, replaced or deleted rows.")
    MOVED_IN = _period("A correction dated rows into the period.")
    MOVED_OUT = _period("A correction dated rows out of the period.")
    RETIRED_DELIVERY = _period("Someone retired a delivery.")
    DECISION = _period("Someone released a delivery, resolved a row, or undid a decision.")
    RATE_CHANGED = _period("The same amount is converted at another exchange rate.")
    RULES_CHANGED = _period("The rules read the same rows differently.")
    MODELS_CHANGED = _period("A model makes something else of the same rows.")
    RULES_AND_MODELS_CHANGED = _period("The rows are the same. Both rules and models have changed.")
    UPSTREAM_CHANGED = _period("A table that the rows depend on has changed.")
    UNTRACED = _period(
        "No row accounts for it. A table was edited by hand, or does not agree with its `meta`.",
        "`weir reconcile` and `weir verify` show where.",
    )

    GATE_FAILED = _run(
        "A gate failed, so its table keeps its last good rows.",
        "Send a correction, retire the delivery, or fix the rule or model.",
        "failed-gate",
    )
    BUILD_FAILED = _run("A model did not build.", "Fix the model, and run again.", "failed-gate")
    UNFINISHED = _run("The last run stopped before its end.")
    NO_MANIFEST = _run(
        "Files have been in landing for six hours with no manifest.",
        "They never load. Ask the sender, send them with `weir deliver ENTITY FILE`, "
        "give their entity `without_manifest: true`, or move them out of landing.",
        _DELIVERY,
    )
    PULL_FAILED = _run("A source could not be pulled.", "`weir pull` tries again.", "failed-pull")
    RECORD_LOST = _run("The lake lacks records that a run has seen.", "Restore the lake.")
    RECORD_EDITED = _run("A record is not the one that the hash chain sealed.", "Restore it.")
    RECORD_INSERTED = _run("The lake has a record that Lakeweir did not write.", "Remove it.")
    RECORD_DAMAGED = _run("A record in the lake cannot be read.", "Correct or restore it.", _GUARD)
    MAIL_FAILED = _run("The mail server takes no alerts.", _CHANNEL, _SECRET)
    CHANNEL_FAILED = _run("A channel takes no alerts.", _CHANNEL, _SECRET)

    RUN_FAILED = _cloud("The job's last run failed.", "The timer tries again.")
    LOADING_HALTED = _cloud(
        "The job has failed `batch.attempts` times in a row.",
        "Fix the cause. `weir run` then tries again, and lets the timer resume.",
    )
    WORKSPACE_SILENT = _cloud(
        "The workspace has not answered for 30 minutes.",
        "Check the workspace. The timer keeps asking, and starts no second run.",
    )
    RUN_STUCK = _cloud(
        "A run has not ended after six hours.",
        "If it is stuck, cancel it in the workspace, and the timer tries again.",
    )
    NO_WORKSPACE = _cloud(
        "A run is due, and there is no workspace.",
        "Deliveries are archived, and load once there is one.",
        "rebuild",
    )
    DEPLOYING = _cloud("A new workspace has no job yet.", runbook="first-deployment")
    NO_JOB = _cloud("A workspace has had no job for an hour.", runbook="first-deployment")
    NOT_LAUNCHED = _cloud(
        "A run has been due for 30 minutes, and nothing has started it.",
        "Check that the Function app is running. `weir run` loads the batch now.",
        _GUARD,
    )
    BUDGET_SPENT = _cloud(
        "One more run would come too near the spending limit.",
        "`weir guard resume --budget N` raises the budget. `weir run` loads regardless.",
        "budget-alert",
    )
    STOPPED_BY_GUARD = _cloud(
        "The kill switch or the second line has fired, or a teardown is under way.",
        "Deliveries are still verified and archived.",
        "kill-switch-fired",
    )
    GUARD_SILENT = _cloud(
        "The spend guard has not run for 30 minutes.",
        "Check the Function app's log. `weir guard tick` ticks once from here.",
        _GUARD,
    )
    UNGUARDED = _cloud(
        "A workspace exists that the guard does not know.",
        "`weir deploy --no-apply` guards it. If Terraform did not make it, delete it.",
        _GUARD,
    )
    NOT_HANDLED = _cloud(
        "A manifest has waited an hour to be verified.",
        "Check the Function app's queue trigger. `weir run` verifies them now.",
        "poison-queue",
    )
    POISON_MESSAGE = _cloud(
        "A queue message failed five times.",
        "Nothing is lost: the job verifies what is in landing.",
        "poison-queue",
    )
