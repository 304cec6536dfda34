"""Filling an author's templates with a run's data. What is filled in is never read as a template itself."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import groupby
from typing import Any

from jinja2 import Template, TemplateSyntaxError, meta, nodes
from jinja2.parser import Parser

from runtime.sandbox import UNKNOWN, Authored, Rewrite, Sandbox, TemplateError, UnknownUsed, bounded, filling, plain

__all__ = [
    "UNKNOWN",
    "TemplateError",
    "UnknownUsed",
    "fill",
    "fill_marked",
    "fill_pieces",
    "fill_text",
    "holds",
    "is_template",
    "names_in",
]

Context = Mapping[str, Any]

_SANDBOX = Sandbox()
_VALUE = "value__"


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text


def fill(value: Any, context: Context) -> Any:
    """Fills every string in a JSON value. One that is exactly one `{{ }}` keeps its type."""
    if isinstance(value, dict):
        return {key: fill(inner, context) for key, inner in value.items()}
    if isinstance(value, list):
        return [fill(inner, context) for inner in value]
    if not isinstance(value, str) or not is_template(value):
        return value
    if (expression := _sole_expression(value)) is None:
        return fill_text(value, context)
    with filling(shows_unknown=False):
        return plain(_evaluate(expression, context))


def fill_text(template: str, context: Context) -> str:
    return "".join(text for text, _ in fill_pieces(template, context))


def fill_marked(template: str, context: Context) -> list[tuple[str, bool]]:
    """The pieces of a `say` or an `ask`, in which UNKNOWN reads "unknown"."""
    return fill_pieces(template, context, shows_unknown=True)


def fill_pieces(template: str, context: Context, *, shows_unknown: bool = False) -> list[tuple[str, bool]]:
    """`(text, is_data)` in order. The boundaries are not in the text, so data cannot forge one."""
    if not is_template(template):
        return [(template, False)] if template else []
    compiled = _text(template)
    with filling(shows_unknown=shows_unknown):
        pieces = filter(None, bounded(compiled.generate(context)))
        return [("".join(run), is_data) for is_data, run in groupby(pieces, lambda p: not isinstance(p, Authored))]


def holds(expression: str, context: Context) -> bool:
    compiled = _condition(expression)
    with filling(shows_unknown=False):
        value = _evaluate(compiled, context)
        # A filter such as `select` gives an iterator, which Python calls true even when it is empty.
        return bool(value if isinstance(value, dict | list) else plain(value))


def names_in(source: str, *, condition: bool = False) -> set[str]:
    """The names that a template or a `when` takes from its context. Raises TemplateError if it is broken."""
    if not condition and not is_template(source):
        return set()
    (_condition if condition else _text)(source)
    tree = _assigning(_parse_condition(source)) if condition else _SANDBOX.parse(source)
    with _reading():
        return meta.find_undeclared_variables(_rewritten(tree))


def _evaluate(compiled: Template, context: Context) -> Any:
    return getattr(compiled.make_module(dict(context)), _VALUE)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except TemplateSyntaxError as error:
        raise TemplateError(f"broken template: {error.message}") from None
    except (RecursionError, SyntaxError, MemoryError, ValueError):
        raise TemplateError("broken template: it is too large, or nested too deeply") from None


@lru_cache(maxsize=4096)
def _text(source: str) -> Template:
    with _reading():
        return _compile(_SANDBOX.parse(source))


@lru_cache(maxsize=4096)
def _sole_expression(source: str) -> Template | None:
    with _reading():
        expression = _parse_sole(source)
        return None if expression is None else _compile(_assigning(expression))


@lru_cache(maxsize=4096)
def _condition(source: str) -> Template:
    with _reading():
        return _compile(_assigning(_parse_condition(source)))


def _parse_sole(source: str) -> nodes.Expr | None:
    # A YAML block ends in a newline that its author did not mean as text.
    match _SANDBOX.parse(source.removesuffix("\n")).body:
        case [nodes.Output(nodes=[only])] if not isinstance(only, nodes.TemplateData):
            return only
    return None


def _parse_condition(source: str) -> nodes.Expr:
    if source.lstrip().startswith("{{"):
        if (expression := _parse_sole(source.strip())) is not None:
            return expression
    else:
        parser = Parser(_SANDBOX, source, state="variable")
        expression = parser.parse_expression()
        if parser.stream.eos:
            return expression
    raise TemplateError("broken template: a `when` is one expression, such as bill.amount <= 500")


def _assigning(expression: nodes.Expr) -> nodes.Template:
    return nodes.Template([nodes.Assign(nodes.Name(_VALUE, "store"), expression, lineno=1)], lineno=1)


def _rewritten(tree: nodes.Template) -> nodes.Template:
    Rewrite().visit(tree)
    tree.set_environment(_SANDBOX)
    return tree


def _compile(tree: nodes.Template) -> Template:
    if any(tree.find(kind) for kind in (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)):
        raise TemplateError("broken template: it cannot include, import or extend another")
    # Inside an `if`, Jinja would put these off until the branch is taken.
    for kind, node_type, known in (("filter", nodes.Filter, _SANDBOX.filters), ("test", nodes.Test, _SANDBOX.tests)):
        for node in tree.find_all(node_type):
            if node.name not in known:
                raise TemplateError(f"broken template: no {kind} `{node.name}`")
    return _SANDBOX.from_string(_rewritten(tree))
