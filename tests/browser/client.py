"""One tab's calls of the app's Dash callbacks, without a browser."""

import json
import re
import time
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener
from uuid import uuid4


class Client:
    def __init__(self, url, token):
        self.url, self._known = url, {}
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        key = re.search('data-key="(.*?)"', self.get(f"/?token={token}").decode())[1]
        self.sender = {"tab": uuid4().hex, "browser": uuid4().hex, "key": key}
        self._callbacks = json.loads(self.get("/_dash-dependencies"))

    def get(self, path, body=None):
        request = Request(self.url + path, body, {"Content-Type": "application/json"})
        with self._opener.open(request) as answer:
            return answer.read()

    def _call(self, trigger, values, slots):
        """The outputs of the callback whose input has the id `trigger`."""
        found = next(x for x in self._callbacks if trigger in [i["id"] for i in x["inputs"]])
        given = [each | {"value": next(values)} for each in (*found["inputs"], *found["state"])]
        outputs = [
            dict(zip(("id", "property"), each.split("."), strict=True))
            for each in found["output"].strip(".").split("...")
        ]
        outputs[0] = [outputs[0] | {"id": {"region": name}} for name in slots]
        body = {
            "output": found["output"],
            "outputs": outputs,
            "inputs": given[:1],
            "state": given[1:],
        }
        answer = self.get("/_dash-update-component", json.dumps(body).encode())
        return json.loads(answer or "{}").get("response", {})

    def ask(self, path, actions, shown, polling):
        """The status, and the digest and the JSON text of each region that has changed."""
        sender, slots = self.sender | {"path": path}, self._slots(path)
        if polling:
            answer = self._call("poll", iter([1, sender, shown]), slots)
        else:
            batch = sender | {"actions": actions, "isNew": False}
            answer = self._call(f'{{"queue":"{path}"}}', iter([batch, shown]), slots)
        status = answer.get("status", {}).get("data", {"pending": True, "changed": []})
        if status.get("busy"):
            time.sleep(0.5)
            return self.ask(path, actions, shown, polling)
        operations = answer.get("shown", {}).get("data", {}).get("operations", [])
        digests = {each["location"][0]: each["params"]["value"] for each in operations}
        texts = {
            x: json.dumps(answer.get(f'{{"region":"{x}"}}'), ensure_ascii=False) for x in digests
        }
        return status | {"changed": {name: (digests[name], texts[name]) for name in digests}}

    def _slots(self, path):
        """The regions of the shell and of the page, as the browser finds them."""
        if path not in self._known:
            router = next(x for x in self._callbacks if "_pages_content" in x["output"])
            outputs = [
                {"id": "_pages_content", "property": "children"},
                {"id": "_pages_store", "property": "data"},
            ]
            inputs = [
                x | {"value": value} for x, value in zip(router["inputs"], (path, ""), strict=True)
            ]
            body = {"output": router["output"], "outputs": outputs, "inputs": inputs}
            page = self.get("/_dash-update-component", json.dumps(body).encode())
            self._known[path] = re.findall(
                '"data-region":"(.*?)"', (self.get("/_dash-layout") + page).decode()
            )
        return self._known[path]

    def page(self, path, *actions):
        """Each region as JSON text, once all are drawn. An action is its name and arguments."""
        wanted = [
            {"name": name, "args": args, "region": "shell-notices"} for name, *args in actions
        ]
        reply = self.ask(path, wanted, {}, polling=False)
        regions = reply["changed"]
        while reply["pending"]:
            time.sleep(0.06)
            shown = {name: digest for name, (digest, _) in regions.items()}
            reply = self.ask(path, [], shown, polling=True)
            regions |= reply["changed"]
        return {name: text for name, (_, text) in regions.items()}
