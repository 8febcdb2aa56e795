"""Write JSON Schemas for editors. They accept whatever the loader does; `weir check` knows more."""

import ast
import inspect
import json
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, Field
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from lakeweir.project.catalog import CatalogFile
from lakeweir.project.layout import Layout
from lakeweir.project.parsing.schema import listed
from lakeweir.project.powerbi.reports import PowerBIFile
from lakeweir.project.rules.entities import Entity, Name, RulesFile
from lakeweir.project.settings.environments import Settings

_TRUTHS = ("true", "false", "yes", "no", "on", "off", "t", "f", "y", "n", "1", "0")


class Rules(RulesFile):
    """One source: its entities, where they are pulled from, and what they must agree with."""

    entities: dict[Name, Entity] = Field(default_factory=dict)  # type: ignore[assignment]


def write_schemas(layout: Layout, manifest: type[BaseModel]) -> None:
    """Write the JSON Schemas to `.weir/schemas`, and VS Code settings if there are none."""
    models = {"weir": Settings, "rules": Rules, "catalog": CatalogFile, "manifest": manifest}
    models["powerbi"] = PowerBIFile
    layout.schemas.mkdir(parents=True, exist_ok=True)
    for name, model in models.items():
        (layout.schemas / f"{name}.json").write_text(_schema(model), "utf-8")
    if not layout.editor_settings.exists():
        layout.editor_settings.parent.mkdir(exist_ok=True)
        starter = files("lakeweir.project.scaffold") / "starter" / "vscode.json"
        layout.editor_settings.write_bytes(starter.read_bytes())


def modeline(folder: str) -> str:
    """Return the first line for a file in `rules/` or `catalog/`, which names its schema."""
    return f"# yaml-language-server: $schema=../.weir/schemas/{folder}.json"


@cache
def _schema(model: type[BaseModel]) -> str:
    schema = model.model_json_schema(schema_generator=_AsWritten)
    return json.dumps({"$schema": _AsWritten.schema_dialect, **schema}, indent=2) + "\n"


class _AsWritten(GenerateJsonSchema):
    """Generates schemas as lenient as the YAML loader, which accepts `007` or `true` as text."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def int_schema(self, schema: core_schema.IntSchema) -> JsonSchemaValue:
        quoted = {"type": ["integer", "string"], "pattern": "^[-+]?[0-9_]+$"}
        return super().int_schema(schema) | quoted

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        digit = {"type": "integer", "minimum": 0, "maximum": 1}
        return {"anyOf": [{"type": "boolean"}, _in_any_case(_TRUTHS), digit]}

    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> JsonSchemaValue:
        return {"type": ["string", "integer"]}

    def literal_schema(self, schema: core_schema.LiteralSchema) -> JsonSchemaValue:
        exactly = super().literal_schema(schema)
        if words := [word for word in schema["expected"] if str(word)[0].isalpha()]:
            return {"anyOf": [exactly, _in_any_case(words)]}
        return exactly

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        in_full = super().function_before_schema(schema)
        if schema["function"]["function"] is listed:
            return {"anyOf": [in_full["items"], in_full]}
        return in_full

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        # A key with nothing after it counts as absent.
        model, described = schema["cls"], super().model_schema(schema)
        keys, docstrings = described["properties"], field_docstrings(model)
        kind_alone = keys.get("kind")
        for name, field in model.model_fields.items():
            key = field.alias or name
            if not field.is_required():
                keys[key] = self.get_flattened_anyof([keys[key], {"type": "null"}])
            if name in docstrings:
                keys[key] = keys[key] | {"description": docstrings[name]}
        if kind_alone and "required" not in described:
            return {"anyOf": [kind_alone, described]}  # As in `paging: link`.
        return described

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _in_any_case(words: tuple[str, ...] | list[str]) -> JsonSchemaValue:
    """Return a schema for these words in any case, as a regex so editors do not suggest each."""
    patterns = ("".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in word) for word in words)
    return {"type": "string", "pattern": f"^({'|'.join(patterns)})$"}


def field_docstrings(model: type[BaseModel]) -> dict[str, str]:
    """Read the fields' docstrings. Pydantic could, but would do so at every start."""
    found = {}
    for each in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        (definition,) = ast.parse(inspect.getsource(each)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = inspect.cleandoc(text)
    return found
