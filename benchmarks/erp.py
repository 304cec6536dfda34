"""The stdio MCP server that every bot calls. Each payment is a line of `payments.txt`, in the working directory."""

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("erp", log_level="WARNING")


class Invoice(BaseModel):
    invoice: str
    vendor: str = "Paper supplier"
    order: str = "PO-7001"
    amount: float = 1300.0
    note: str = "Forty boxes of paper, delivered in full to the second floor and signed for at reception."


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
async def get_invoice(invoice: str) -> Invoice:
    """One invoice, by its number."""
    return Invoice(invoice=invoice)


@server.tool()
async def post_payment(invoice: str, amount: float) -> dict[str, str]:
    """Settles an invoice."""
    print(invoice, file=payments)
    return {"receipt": f"PAY-{invoice}"}


if __name__ == "__main__":
    with open("payments.txt", "a", buffering=1) as payments:
        server.run()
