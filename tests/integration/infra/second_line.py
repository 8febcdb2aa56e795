"""The Logic App as Terraform plans it, on a lake and a workspace that are on loopback."""

import json
import re
from urllib.parse import unquote

import requests

from tests.standins.azure.identity import DATABRICKS, STORAGE, token_for
from tests.standins.azure.workflow import Run

WORKSPACE = "https://adb-1111222233330001.1.azuredatabricks.net"
"""What the Logic App is shown in place of the stand-in's address. Nothing is sent there."""


def planned(plan, kind):
    changes = plan["resource_changes"]
    return {
        c["change"]["after"].get("name"): c["change"]["after"] for c in changes if c["type"] == kind
    }


def actions_of(plan):
    actions = planned(plan, "azurerm_logic_app_action_custom")
    return {name: json.loads(action["body"]) for name, action in actions.items()}


class LogicApp:
    def __init__(self, plan, cloud):
        self._actions, self._cloud = actions_of(plan), cloud
        self._lake, self._session = (
            cloud.account.get_container_client("lake").url,
            requests.Session(),
        )
        (role,) = (
            each["change"]["after"]
            for each in plan["resource_changes"]
            if each["address"] == "azurerm_role_assignment.second_line"
        )
        self._conditions = dict(re.findall(r"/(\w+)'\}\)\) OR \((.*?)\)\)", role["condition"]))
        self.before_sending = lambda method, path: None
        """A status that it gives is the reply."""

    def close(self):
        self._session.close()

    def look(self, trigger="timer", **wait):
        self._cloud.wait(**wait)
        given = {"parameters": {"lake": self._lake}, "send": self._send, "now": self._cloud.now}
        return Run(self._actions, trigger=trigger, **given)

    def _send(self, inputs):
        method, uri, server = inputs["method"], inputs["uri"], self._cloud.server.url
        audience = inputs["authentication"]["audience"].rstrip("/")
        if uri.startswith(f"{self._lake}/"):
            path = unquote(uri.removeprefix(f"{self._lake}/"))
            assert audience == STORAGE
            assert self._may({"GET": "read", "PUT": "write"}[method], path), (method, path)
        else:
            assert uri.startswith(f"{WORKSPACE}/"), f"Its token was about to go to {uri}"
            assert audience == DATABRICKS
            path = uri.removeprefix(WORKSPACE)
            uri = server + path
        if status := self.before_sending(method, path):
            return status, {}, b""
        headers = inputs.get("headers", {}) | {"Authorization": f"Bearer {token_for(audience)[0]}"}
        reply = self._session.request(method, uri, headers=headers, json=inputs.get("body"))
        content = reply.content.replace(server.encode(), WORKSPACE.encode())
        return reply.status_code, {k.lower(): v for k, v in reply.headers.items()}, content

    def _may(self, verb, path):
        """By the condition on its role."""
        tests = {"StringEquals": path.__eq__, "StringStartsWith": path.startswith}
        allowed = re.findall(r"(String\w+) '(.*?)'", self._conditions[verb])
        return any(tests[operator](value) for operator, value in allowed)
