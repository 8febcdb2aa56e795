"""With `money_on_one_fact`, each amount is on exactly one fact, so no report can add it twice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lakeweir.core.errors import Problem
from lakeweir.project.load import Project
from lakeweir.project.meta import Model, names_in


def misplaced_money(project: Project, models: Sequence[Model]) -> Iterator[Problem]:
    """Judged by `mirrors`. The ladder finds money that a fact has and does not declare."""
    facts: dict[tuple[str, str], list[str]] = defaultdict(list)
    for model in models:
        if model.mirrors:
            read = {name for sql in model.mirrors.amounts.values() for name in names_in(sql)}
            for column in read:
                facts[model.mirrors.table, column].append(model.name)
    for name, entity in project.entities.items():
        for column in entity.money_columns:
            found, is_control = facts[name, column], entity.columns[column].control
            if len(found) == (0 if is_control else 1):
                continue
            where = f"is on {' and '.join(found)}" if found else "is on no fact"
            rule = "a control total is on none" if is_control else "money is on exactly one"
            advice = "" if found else "; mirror it, or mark it `control: true`"
            message = f"{name}.{column} {where}, and {rule}{advice}"
            place = ("entities", name, "columns", column)
            yield project.problem(project.source_of(name), place, message)
