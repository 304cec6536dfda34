"""The stdio MCP server that every bot calls. Each payment is a line of `payments.txt`, in the working directory.

It speaks JSON-RPC itself: the SDK's server takes about 2 ms a call, which on two cores would hold back a fast bot.
"""

import json
import sys
from typing import Any, TextIO

Json = dict[str, Any]
TOOLS = [
    {
        "name": "get_invoice",
        "description": "One invoice, by its number.",
        "inputSchema": {"type": "object", "properties": {"invoice": {"type": "string"}}, "required": ["invoice"]},
        "annotations": {"readOnlyHint": True},
    },
    {
        "name": "post_payment",
        "description": "Settles an invoice.",
        "inputSchema": {
            "type": "object",
            "properties": {"invoice": {"type": "string"}, "amount": {"type": "number"}},
            "required": ["invoice", "amount"],
        },
    },
]
INVOICE = {
    "vendor": "Paper supplier",
    "order": "PO-7001",
    "amount": 1300.0,
    "note": "Forty boxes of paper, delivered in full to the second floor and signed for at reception.",
}


def answer(request: Json, payments: TextIO) -> Json:
    match request["method"], request.get("params"):
        case "initialize", {"protocolVersion": version}:
            about = {"name": "erp", "version": "1"}
            return {"result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": about}}
        case "ping", _:
            return {"result": {}}
        case "tools/list", _:
            return {"result": {"tools": TOOLS}}
        case "tools/call", {"name": "get_invoice", "arguments": {"invoice": invoice}}:
            value = {"invoice": invoice} | INVOICE
        case "tools/call", {"name": "post_payment", "arguments": {"invoice": invoice, "amount": _}}:
            print(invoice, file=payments, flush=True)
            value = {"receipt": f"PAY-{invoice}"}
        case _:
            return {"error": {"code": -32601, "message": "Method not found"}}
    return {"result": {"content": [{"type": "text", "text": json.dumps(value)}], "structuredContent": value}}


if __name__ == "__main__":
    with open("payments.txt", "a") as payments:
        for request in map(json.loads, sys.stdin):
            if "id" in request:
                print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer(request, payments)), flush=True)
