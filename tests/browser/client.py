"""One tab's requests to the app, without a browser."""

import json
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

OTHER_OUTPUTS = [("reply", "data"), ("download", "data"), ("go-to", "href")]


class Client:
    def __init__(self, url):
        self.url, self.key = url, uuid4().hex
        callbacks = json.loads(self.get("/_dash-dependencies"))
        (self._output,) = [each["output"] for each in callbacks if "reply.data" in each["output"]]

    def get(self, path, body=None):
        request = Request(self.url + path, body, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request) as answer:
            return answer.read()

    def _ask(self, path, regions, actions, polling):
        request = {"number": 1, "path": path, "shown": {}, "actions": actions, "polling": polling}
        body = {
            "output": self._output,
            "outputs": [
                [{"id": {"region": name}, "property": "children"} for name in regions],
                *({"id": name, "property": field} for name, field in OTHER_OUTPUTS),
            ],
            "inputs": [{"id": "request", "property": "data", "value": request}],
            "state": [{"id": "tab-key", "property": "data", "value": self.key}],
        }
        return json.loads(self.get("/_dash-update-component", json.dumps(body).encode()))[
            "response"
        ]

    def page(self, path, regions, *actions):
        """The regions as JSON text, once all are drawn. An action is its name and arguments."""
        wanted = [{"name": name, "args": args, "region": regions[0]} for name, *args in actions]
        answer = self._ask(path, regions, wanted, polling=False)
        while answer["reply"]["data"]["pending"]:
            answer = self._ask(path, regions, [], polling=True)
        return json.dumps(answer, ensure_ascii=False)
