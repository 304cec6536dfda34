"""A sample accounting system, as an MCP server. It forgets its payments when it stops."""

from typing import Annotated, TypeVar

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

Record = TypeVar("Record")


class Invoice(BaseModel):
    invoice: str
    vendor: str
    order: str
    quantity: int
    amount: float
    paid: bool = False


class Order(BaseModel):
    order: str
    item: str
    quantity: int
    amount: float


SAMPLES = [
    # Vendor, item, the quantity and price ordered, the quantity and price billed, the quantity delivered.
    ("Paper supplier", "boxes of paper", 40, 31.00, 40, 32.50, 40),
    ("Hardware supplier", "monitors", 10, 410.00, 12, 410.00, 12),
    ("Furniture supplier", "desks", 20, 620.00, 20, 620.00, 16),
    ("Catering supplier", "lunches", 25, 14.00, 25, 15.20, 25),
    ("Freight carrier", "pallets", 8, 275.00, 9, 290.00, 8),
    ("Print shop", "posters", 200, 3.50, 220, 3.50, 200),
]
INVOICES: dict[str, Invoice] = {}
ORDERS: dict[str, Order] = {}
DELIVERED: dict[str, int] = {}
for n, (vendor, item, ordered, agreed, billed, price, delivered) in enumerate(SAMPLES, 1):
    number, po = f"INV-{1000 + n}", f"PO-{7000 + n}"
    INVOICES[number] = Invoice(invoice=number, vendor=vendor, order=po, quantity=billed, amount=billed * price)
    ORDERS[po] = Order(order=po, item=item, quantity=ordered, amount=ordered * agreed)
    DELIVERED[po] = delivered

server = MCPServer("erp", log_level="WARNING")
# Handrail treats a tool without this hint as a write.
READ = ToolAnnotations(read_only_hint=True)


def find(records: dict[str, Record], kind: str, number: str) -> Record:
    try:
        return records[number.strip().upper()]
    except KeyError:
        raise ToolError(f"There is no {kind} {number}.") from None


@server.tool(annotations=READ)
async def list_invoices() -> dict[str, list[Invoice]]:
    """Every invoice that failed its purchase-order match, paid or not."""
    return {"invoices": list(INVOICES.values())}


@server.tool(annotations=READ)
async def get_invoice(invoice: str) -> Invoice:
    """One invoice, by a number such as INV-1001."""
    return find(INVOICES, "invoice", invoice)


@server.tool(annotations=READ)
async def get_order(order: str) -> Order:
    """One purchase order, by a number such as PO-7001."""
    return find(ORDERS, "order", order)


@server.tool(annotations=READ)
async def get_delivery(order: str) -> dict[str, int]:
    """How many of a purchase order's items have arrived."""
    return {"delivered": find(DELIVERED, "order", order)}


@server.tool()
async def post_payment(invoice: str, amount: Annotated[float, Field(gt=0)]) -> dict[str, str | float]:
    """Settles an invoice for this many US dollars, at most what it bills."""
    bill = find(INVOICES, "invoice", invoice)
    if bill.paid:
        raise ToolError(f"{bill.invoice} is already paid.")
    if amount > bill.amount:
        raise ToolError(f"{bill.invoice} bills only ${bill.amount:,.2f}.")
    bill.paid = True
    return {"invoice": bill.invoice, "amount": amount, "receipt": bill.invoice.replace("INV", "PAY")}


if __name__ == "__main__":
    server.run()
