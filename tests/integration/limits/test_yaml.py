import pytest

from lakeweir.core.limits import YAML_ALIASES, YAML_DEPTH
from lakeweir.project.parsing.document import Document


def laughs(shape):
    """Ten lines, each of ten aliases of the one before."""
    lines = (f"a{n}: &a{n} " + shape % ", ".join([f"*a{n - 1}"] * 10) for n in range(1, 11))
    return "\n".join(["a0: &a0 {k: v}", *lines])


def repeating(values):
    thousands, ones = divmod(values, 1000)
    aliases = ["*many"] * thousands + ["*one"] * ones
    return f"- &one x\n- &many [{'x, ' * 999}]\n- [{', '.join(aliases)}]"


def nested(levels, inside=""):
    return "[" * levels + inside + "]" * levels


PAST = {
    "aliases in lists": (laughs("[%s]"), 7, YAML_ALIASES),
    "aliases merged": (laughs("{<<: [%s]}"), 7, YAML_ALIASES),
    "aliases as keys": (laughs("{[%s]: v}"), 7, YAML_ALIASES),
    "one alias too many": (repeating(YAML_ALIASES.most + 1), 3, YAML_ALIASES),
    "one level too many": (nested(YAML_DEPTH.most + 1), 1, YAML_DEPTH),
    "bottomless": ("a:\n  " + "- " * 10**6, 2, YAML_DEPTH),
    "deep through an alias": (f"- &a {nested(50)}\n- {nested(50, '*a')}", 2, YAML_DEPTH),
    "an alias inside itself": ("a: &a\n  <<: *a", 2, YAML_DEPTH),
}


@pytest.mark.parametrize(("text", "line", "limit"), PAST.values(), ids=PAST)
def test_yaml_past_a_limit_is_refused_with_its_line(text, line, limit, capped, dock):
    dock.write("rules/more.yml", text)
    assert capped.sweep(dock) == {"problems": f"rules/more.yml:{line}: has {limit}"}


@pytest.mark.parametrize(
    "text",
    [
        repeating(YAML_ALIASES.most),
        nested(YAML_DEPTH.most),
        f"- &a {nested(50)}\n- {nested(49, '*a')}",
    ],
    ids=["aliases", "levels", "levels through an alias"],
)
def test_yaml_just_inside_a_limit_is_read(text, dock):
    document = Document.read(dock.write("a.yml", text), dock.root)
    assert (document.problems, type(document.data)) == ([], list)
