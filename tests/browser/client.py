"""One tab's requests to the app, without a browser."""

import json
import time
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener
from uuid import uuid4


class Client:
    def __init__(self, url, token):
        self.url, self.key = url, uuid4().hex
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.get(f"/?token={token}")

    def get(self, path, body=None):
        request = Request(self.url + path, body, {"Content-Type": "application/json"})
        with self._opener.open(request) as answer:
            return answer.read()

    def _ask(self, path, actions, shown, polling):
        request = {"path": path, "shown": shown, "actions": actions, "polling": polling}
        while True:
            try:
                body = json.dumps({"tab": self.key, **request}).encode()
                return json.loads(self.get("/actions", body))
            except HTTPError as error:
                if error.code != 429:
                    raise
                time.sleep(0.5)

    def page(self, path, *actions):
        """Each region as JSON text, once all are drawn. An action is its name and arguments."""
        wanted = [
            {"name": name, "args": args, "region": "shell-notices"} for name, *args in actions
        ]
        reply = self._ask(path, wanted, {}, polling=False)
        regions = reply["changed"]
        while reply["pending"]:
            time.sleep(0.06)
            shown = {name: digest for name, (digest, _) in regions.items()}
            reply = self._ask(path, [], shown, polling=True)
            regions |= reply["changed"]
        return {name: text for name, (_, text) in regions.items()}
