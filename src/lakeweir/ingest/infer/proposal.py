"""Turn a sample into a rules file and a catalog file, step by step, and write them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lakeweir.core.errors import DataError, UsageError
from lakeweir.ingest.holds.content.card_numbers import has_card
from lakeweir.ingest.infer.amounts.choice import choose_amount, declare_amount
from lakeweir.ingest.infer.amounts.directions import read_suffixes
from lakeweir.ingest.infer.bank import declare_bank_lines, is_of_a_bank
from lakeweir.ingest.infer.columns import add_columns, choose_types, drop_unnamed, personal_class
from lakeweir.ingest.infer.currencies import choose_currencies, choose_units, declare_currencies
from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn
from lakeweir.ingest.infer.identity import choose_identity
from lakeweir.ingest.infer.interview import Interview
from lakeweir.ingest.infer.layout.shape import sample_records
from lakeweir.ingest.infer.layout.summaries import drop_summaries
from lakeweir.ingest.infer.statuses.choice import leave_out_unbooked, split_pending_dates
from lakeweir.ingest.infer.times import choose_time_options, join_times
from lakeweir.ingest.infer.writing import catalog_lines, rules_lines
from lakeweir.project.files import Files
from lakeweir.project.load import Project
from lakeweir.project.parsing import modeline


@dataclass(frozen=True)
class Request:
    entity: str
    file: Path
    file_options: Mapping[str, object]
    key: Sequence[str] | None
    money: Sequence[str] | None
    """For `key` and `money`, None leaves it to a guess, and an empty list says there is none."""
    is_snapshot: bool

    @property
    def paths(self) -> tuple[str, str]:
        return f"rules/{self.entity}.yml", f"catalog/{self.entity}.yml"


@dataclass(frozen=True)
class Guess:
    about: str
    why: str


@dataclass(frozen=True)
class Proposal:
    request: Request
    rules: str
    catalog: str
    guesses: tuple[Guess, ...]
    amount: str | None
    """The column whose sum is the signed total."""

    @property
    def files(self) -> Files:
        texts = (self.rules.encode(), self.catalog.encode())
        return dict(zip(self.request.paths, texts, strict=True))


def propose(project: Project, request: Request, interview: Interview) -> Proposal:
    _require_room(project, request)
    draft = _draft(request, interview, project.settings.timezone)
    interview.close()
    if request.is_snapshot and "key" not in draft.options:
        raise UsageError(
            "A snapshot needs a key, and no column looks like one. Name it with --key."
        )
    rules = _text([modeline("rules"), *rules_lines(request.entity, draft)])
    catalog = _text([modeline("catalog"), *catalog_lines(request.entity, draft)])
    if has_card(rules):
        raise DataError(
            f"Rules for {request.file} would quote what looks like a full card number. If the "
            "file has no header, name its columns with --header. Nothing was written."
        )
    amount = draft.amount.name if draft.amount else None
    return Proposal(request, rules, catalog, tuple(_guesses(draft)), amount)


def adopt(project: Project, proposal: Proposal) -> None:
    """Write the proposed rules and catalog files, never overwriting an existing file."""
    _require_room(project, proposal.request)
    for path, content in proposal.files.items():
        (project.layout.root / path).parent.mkdir(exist_ok=True)
        with (project.layout.root / path).open("xb") as file:
            file.write(content)


def _require_room(project: Project, request: Request) -> None:
    if request.entity in project.entities:
        home = project.source_of(request.entity).file
        raise UsageError(f"{home} already has {request.entity}. Edit it, or choose another name.")
    if taken := [path for path in request.paths if (project.layout.root / path).exists()]:
        raise UsageError(f"Not writing over {' and '.join(taken)}. Remove, or choose another name.")


def _draft(request: Request, interview: Interview, project_zone: str) -> Draft:
    draft = Draft(file={option: Choice(value) for option, value in request.file_options.items()})
    sample = sample_records(request.file, draft, interview)
    if is_of_a_bank(sample) and request.key is None and request.money is None:
        declare_bank_lines(draft, sample)
        return draft
    add_columns(draft, sample)
    if not (sample.rows and draft.columns):
        raise DataError(f"{request.file} has no records to learn from. Nothing was written.")
    read_suffixes(draft)
    split_pending_dates(draft)
    choose_types(draft, _named(draft, "--money", request.money))
    join_times(draft)
    choose_time_options(draft, interview, project_zone)
    drop_summaries(draft)
    may_leave_out = not request.is_snapshot or "leave_out" in interview.given
    is_pending = leave_out_unbooked(draft, request.entity, interview) if may_leave_out else None
    if request.money != []:
        _choose_money(draft, interview, must_ask=not request.is_snapshot)
    drop_unnamed(draft)
    key = _named(draft, "--key", request.key)
    choose_identity(
        draft, request.entity, key, is_snapshot=request.is_snapshot, is_pending=is_pending
    )
    return draft


def _choose_money(draft: Draft, interview: Interview, *, must_ask: bool) -> None:
    formula, statement = choose_amount(draft, interview, must_ask=must_ask)
    choose_currencies(draft, interview)
    choose_units(draft, interview)
    if formula:
        declare_amount(draft, formula, statement)
    elif draft.of_type("integer", "decimal") and not draft.of_type("money"):
        draft.advice.append("No column looks like money. If one is, name it with --money.")
    declare_currencies(draft)


def _named(draft: Draft, flag: str, headers: Sequence[str] | None) -> list[DraftColumn] | None:
    return None if headers is None else [draft.column(flag, header) for header in headers]


def _guesses(draft: Draft) -> Iterator[Guess]:
    reasons = [(option, choice.reason) for option, choice in draft.options.items()]
    reasons += [(f"file.{option}", choice.reason) for option, choice in draft.file.items()]
    for column in draft.columns:
        reasons += [(f"columns.{column.name}", reason) for reason in column.reasons]
        if found := personal_class(column):
            reasons.append((f"personal.{column.name}", found[1]))
    return (Guess(about, why.text) for about, why in reasons if why and why.is_guess)


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
