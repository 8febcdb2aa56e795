"""One run of a Logic App's actions, as Microsoft's reference describes them."""

import json
import re
from collections import ChainMap
from graphlib import TopologicalSorter

import jsonschema

from tests.standins.azure.workflow_expressions import (
    Binary,
    InvalidTemplateError,
    evaluate,
    timestamp,
)

_DEEPEST, _MOST_ACTIONS, _LONGEST_NAME = 8, 500, 80
_RETRIED = {408, 429, *range(500, 600)}


def require_valid(actions):
    """What Azure checks as it saves a definition: its limits, and what an action may refer to."""
    names = list(_checked(actions, before=set(), loops=set(), depth=1))
    assert len(names) == len(set(names)) <= _MOST_ACTIONS
    assert max(map(len, names)) <= _LONGEST_NAME


def _checked(actions, before, loops, depth):
    assert depth <= _DEEPEST
    earlier = {}
    for name in _in_order(actions):
        action = actions[name]
        earlier[name] = before.union(*({each, *earlier[each]} for each in action["runAfter"]))
        own = json.dumps({key: value for key, value in action.items() if key != "actions"})
        assert set(re.findall(r"(?:actions|body|outputs)\('(\w+)'\)", own)) <= earlier[name], name
        assert set(re.findall(r"items\('(\w+)'\)", own)) <= loops, name
        yield name
        if "actions" in action:
            inside = loops | {name} if action["type"] == "Foreach" else loops
            yield from _checked(action["actions"], earlier[name], inside, depth + 1)


def _in_order(actions):
    return TopologicalSorter({k: each["runAfter"] for k, each in actions.items()}).static_order()


class Run:
    """`send` takes an HTTP action's inputs, and gives the status, the headers and the bytes."""

    def __init__(self, actions, *, trigger, parameters, send, now):
        self.billed, self._send = 1, send
        """The trigger, and each action that was not skipped."""
        self.errors = {}
        """By action, of each expression that could not be evaluated."""
        self._functions = {
            "parameters": parameters.__getitem__,
            "trigger": lambda: {"name": trigger},
            "utcNow": lambda: timestamp(now),
        }
        self._run_all(actions, ChainMap(), {})

    def _run_all(self, actions, results, items):
        for name in _in_order(actions):
            action = actions[name]
            results[name] = {"status": "Skipped"}
            if all(results[k]["status"] in wanted for k, wanted in action["runAfter"].items()):
                self.billed += 1
                try:
                    results[name] = self._run(name, action, results, items)
                except InvalidTemplateError as error:
                    results[name], self.errors[name] = {"status": "Failed"}, error

        def has_failed(name):
            """One that was skipped ends its branch as those before it did."""
            status, before = results[name]["status"], actions[name]["runAfter"]
            return status == "Failed" or (status == "Skipped" and any(map(has_failed, before)))

        last = actions.keys() - {name for each in actions.values() for name in each["runAfter"]}
        return not any(map(has_failed, last))

    def _run(self, name, action, results, items):
        functions = self._functions | {
            "actions": results.__getitem__,
            "outputs": lambda name: results[name]["outputs"],
            "body": lambda name: results[name]["outputs"]["body"],
            "items": items.__getitem__,
        }

        def value(of, **more):
            return evaluate(of, functions | more)

        match action["type"]:
            case "Compose":
                return _ended(True, value(action["inputs"]))
            case "Foreach":
                turns = [
                    self._run_all(action["actions"], results.new_child(), items | {name: item})
                    for item in value(action["foreach"])
                ]
                return _ended(all(turns))
            case "Http":
                return self._call(value(action["inputs"]))
            case "If":
                is_met = value(action["expression"])
                assert isinstance(is_met, bool), name
                return _ended(not is_met or self._run_all(action["actions"], results, items))
            case "ParseJson":
                content, schema = value(action["inputs"]["content"]), action["inputs"]["schema"]
                return _ended(jsonschema.Draft4Validator(schema).is_valid(content))
            case "Query":
                given, where = value(action["inputs"]["from"]), action["inputs"]["where"]
                kept = [each for each in given if value(where, item=lambda each=each: each) is True]
                return _ended(True, {"body": kept})
            case "Scope":
                return _ended(self._run_all(action["actions"], results, items))
        raise AssertionError(f"The stand-in knows no action of type {action['type']}.")

    def _call(self, inputs):
        for _ in range(1 + inputs["retryPolicy"]["count"]):
            status, headers, content = self._send(inputs)
            if status not in _RETRIED:
                break
        is_json = content and headers.get("content-type", "").startswith("application/json")
        body = json.loads(content) if is_json else Binary(content)
        return _ended(status < 300, {"statusCode": status, "headers": headers, "body": body})


def _ended(is_well, outputs=None):
    return {"status": "Succeeded" if is_well else "Failed", "outputs": outputs}
