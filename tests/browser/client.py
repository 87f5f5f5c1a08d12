"""One tab's requests to the app, without a browser."""

import json
import time
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

OUTPUTS = [("reply", "data"), ("download", "data"), ("go-to", "href")]


class Client:
    def __init__(self, url):
        self.url, self.key = url, uuid4().hex
        callbacks = json.loads(self.get("/_dash-dependencies"))
        (self._output,) = [each["output"] for each in callbacks if "reply.data" in each["output"]]

    def get(self, path, body=None):
        request = Request(self.url + path, body, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request) as answer:
            return answer.read()

    def _ask(self, path, actions, polling):
        request = {"number": 1, "path": path, "shown": {}, "actions": actions, "polling": polling}
        body = {
            "output": self._output,
            "outputs": [{"id": name, "property": field} for name, field in OUTPUTS],
            "inputs": [{"id": "request", "property": "data", "value": request}],
            "state": [{"id": "tab-key", "property": "data", "value": self.key}],
        }
        answer = self.get("/_dash-update-component", json.dumps(body).encode())
        return json.loads(answer)["response"]["reply"]["data"]

    def page(self, path, *actions):
        """Each region as JSON text, once all are drawn. An action is its name and arguments."""
        wanted = [
            {"name": name, "args": args, "region": "shell-notices"} for name, *args in actions
        ]
        reply = self._ask(path, wanted, polling=False)
        while reply["pending"]:
            time.sleep(0.06)
            reply = self._ask(path, [], polling=True)
        return {name: text for name, (_, text) in reply["changed"].items()}
