"""An agent that calls the gateway over REST, with the standard library alone."""

import http.client
import json
import os
import time
import urllib.error
import urllib.request
from typing import Optional

URL = os.environ.get("YESONCE_URL", "http://127.0.0.1:7400")
OPEN = ("pending_approval", "approved", "executing")
ATTEMPTS = 30


def send(path: str, body: Optional[dict] = None, key: Optional[str] = None) -> dict:
    """POSTs the body, or GETs. Retries while the gateway is away: the key keeps a proposal to one action."""
    headers = {"Authorization": f"Bearer {os.environ['YESONCE_TOKEN']}", "Content-Type": "application/json"}
    if key:
        headers["Idempotency-Key"] = key
    data = None if body is None else json.dumps(body).encode()
    for _ in range(ATTEMPTS):
        try:
            with urllib.request.urlopen(urllib.request.Request(URL + path, data, headers), timeout=90) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as error:
            if error.code not in (502, 503, 504):
                raise RuntimeError(error.read().decode()) from error
        except (OSError, http.client.HTTPException):
            pass
        time.sleep(1)
    raise RuntimeError(f"The gateway at {URL} did not answer.")


def call(run_id: str, call_id: str, tool: str, arguments: dict, user_request: str) -> dict:
    """Proposes a call and returns the settled action."""
    proposal = {"tool": tool, "arguments": arguments, "run_id": run_id, "context": {"user_request": user_request}}
    action = send("/v1/actions", proposal, key=f"{run_id}/{call_id}")
    while action["status"] in OPEN:
        action = send(f"/v1/actions/{action['action_id']}?wait=25")
    return action


if __name__ == "__main__":
    refund = call("ticket-52", "refund-1", "refund", {"order": "A-1001", "amount": 80}, "Refund my broken kettle.")
    print(f"agent: {refund['status']}. {refund['message']}")
    send("/v1/runs/ticket-52/end", {"summary": refund["message"]})
