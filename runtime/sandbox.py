"""The Jinja environment behind `runtime.templates`: JSON in, JSON out, with bounded time and size."""

import json
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, NoReturn

from jinja2 import StrictUndefined, Undefined, nodes, pass_context, pass_environment
from jinja2.filters import make_attrgetter
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer
from pydantic_core import from_json

CPU_SECONDS = 1.0
LARGEST = 16_000_000
"""Characters in a text, or items in a list."""
_WIDEST = 10_000
_MOST_BITS = 4096


class TemplateError(Exception):
    """A template cannot be read or filled. The message is fit to show to its author."""


class UnknownUsed(TemplateError):
    def __init__(self, message: str = "the write happened, but its result is unknown and cannot be used") -> None:
        super().__init__(message)


@dataclass(frozen=True, slots=True)
class _Filling:
    deadline: float
    shows_unknown: bool


_filling: ContextVar[_Filling | None] = ContextVar("filling", default=None)


@contextmanager
def filling(*, shows_unknown: bool) -> Iterator[None]:
    """Starts the clock, and turns whatever an author's expression raises into a TemplateError."""
    token = _filling.set(_Filling(time.thread_time() + CPU_SECONDS, shows_unknown))
    try:
        yield
    except TemplateError:
        raise
    except RecursionError:
        raise TemplateError("the template or its data is nested too deeply") from None
    except Exception as error:
        raise TemplateError(str(error)[:300] or type(error).__name__) from error
    finally:
        _filling.reset(token)


def _tick() -> None:
    if (now := _filling.get()) and time.thread_time() > now.deadline:
        raise TemplateError(f"the template ran for more than {CPU_SECONDS:g} second")


def check_size(size: float, largest: int = LARGEST) -> None:
    if size > largest:
        raise TemplateError("the template makes a value that is too large")


class Unknown:
    """The result of a write that a person confirmed. Outside a template it is an ordinary object."""

    def shown(self) -> "Unknown":
        if (now := _filling.get()) and not now.shows_unknown:
            raise UnknownUsed
        return self

    def _refuse(self, *_: object) -> NoReturn:
        raise UnknownUsed

    __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __pos__ = __int__ = __float__ = __index__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __rpow__ = __contains__ = _refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __iter__ = __len__ = _refuse

    def __bool__(self) -> bool:
        return self._refuse() if _filling.get() else True

    def __eq__(self, other: object) -> bool:
        return self._refuse() if _filling.get() else self is other

    def __hash__(self) -> int:
        return self._refuse() if _filling.get() else id(self)

    def __repr__(self) -> str:
        self.shown()
        return "unknown"

    def __format__(self, spec: str) -> str:
        return repr(self)

    def __reduce__(self) -> str:
        # A copy of a context must hold the same object.
        return "UNKNOWN"


UNKNOWN = Unknown()


class Authored(str):
    """Text that stands in the template itself. Any operation on it gives a plain string, which counts as data."""

    def __str__(self) -> str:
        return self


def plain(value: Any, *, unknown: Callable[[], Any] = UNKNOWN._refuse) -> Any:
    """A copy of `value` that is made of JSON's types alone."""
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return "".join((value, ""))
    if isinstance(value, float):
        if not math.isfinite(value):
            raise TemplateError(f"{value} is not a number that JSON can hold")
        return value
    if value is UNKNOWN:
        return unknown()
    if isinstance(value, Undefined):
        # A strict one raises here. The other kind comes from an `if` without an `else`.
        return str(value) or None
    _tick()
    if isinstance(value, Mapping):
        return {as_text(key): plain(inner, unknown=unknown) for key, inner in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [plain(inner, unknown=unknown) for inner in value]
    raise TemplateError("a method needs () after it" if callable(value) else f"a {type(value).__name__} is not data")


def as_text(value: Any) -> str:
    value = plain(value, unknown=UNKNOWN.__repr__)
    return value if isinstance(value, str) else "" if value is None else _dump(value)


def _from_json(text: Any) -> Any:
    """Many MCP servers give their JSON only as text."""
    if isinstance(text := plain(text), str):
        with suppress(ValueError):
            return from_json(text, allow_inf_nan=False)
    raise TemplateError("`fromjson` needs text that is JSON")


def _dump(value: Any, indent: int | None = None) -> str:
    return "".join(bounded(json.JSONEncoder(ensure_ascii=False, indent=indent).iterencode(value)))


def bounded(pieces: Iterable[str]) -> Iterator[str]:
    size = 0
    for piece in pieces:
        check_size(size := size + len(piece))
        yield piece


def _sized(value: Any) -> Any:
    if isinstance(value, str | list | tuple):
        check_size(len(value))
    elif isinstance(value, int):
        check_size(value.bit_length(), _MOST_BITS)
    return value


def _check_growth(name: str, value: Any, arguments: list[Any]) -> None:
    """Refuses, before the memory is taken, a filter or method whose arguments multiply its value's size."""
    if name in ("center", "ljust", "rjust", "zfill", "indent", "expandtabs", "batch", "slice", "round", "tojson"):
        check_size(max((abs(n) for n in arguments if isinstance(n, int)), default=0), _WIDEST)
    if name in ("format", "format_map") and isinstance(value, str):
        for spec in re.findall(r"%(?:\(\w*\))?[-+ #]*([\d.*]+)|\{[^{}:]*:([^}]*)", value):
            if re.search(r"\d{5}|[*{]", "".join(spec)):
                raise TemplateError("a width in a format must be written out, and be under 10000")
    if name == "replace" and isinstance(value, str) and len(arguments) > 1:
        check_size(value.count(str(arguments[0])) * len(str(arguments[1])))


def _guarded(name: str, function: Callable[..., Any], *, formats: bool) -> Callable[..., Any]:
    first = 1 if hasattr(function, "jinja_pass_arg") else 0

    @wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        _tick()
        value, *arguments = (*args[first:], *kwargs.values())
        if any(given is UNKNOWN for given in (value, *arguments)):
            return UNKNOWN.shown() if formats else UNKNOWN._refuse()
        if name not in ("default", "d", "defined", "undefined") and isinstance(value, StrictUndefined):
            value._fail_with_undefined_error()
        _check_growth(name, value, arguments)
        return _sized(function(*args, **kwargs))

    return guarded


def _strict_number(name: str, lenient: Callable[..., Any]) -> Callable[..., Any]:
    """Jinja reads "1,200" as 0, which would slip under any threshold."""

    def convert(value: Any, default: Any = ..., *args: Any, **kwargs: Any) -> Any:
        if (number := lenient(value, default, *args, **kwargs)) is ...:
            raise TemplateError(f"`{name}` cannot read {_dump(plain(value))[:80]} as a number")
        return number

    return convert


@pass_environment
def _join(environment: "Sandbox", values: Iterable[Any], d: str = "", attribute: str | None = None) -> str:
    texts = list(bounded(map(as_text, map(make_attrgetter(environment, attribute), values))))
    check_size(len(texts) * len(as_text(d)))
    return as_text(d).join(texts)


def _each(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        _tick()
        yield value


@pass_environment
def _method(environment: "Sandbox", owner: Any, name: str) -> Any:
    if owner is UNKNOWN:
        return lambda *args, **kwargs: UNKNOWN.shown()
    method = ImmutableSandboxedEnvironment.getattr(environment, owner, name)
    if not isinstance(owner, str) or isinstance(method, Undefined):
        return method
    if name == "join":
        return lambda values: _join(environment, values, owner)

    def call(*args: Any, **kwargs: Any) -> Any:
        _check_growth(name, owner, [*args, *kwargs.values()])
        return method(*args, **kwargs)

    return call


@pass_context
def _finalize(_: Context, value: Any) -> str:
    """It takes the context only so that Jinja evaluates nothing while compiling, where no clock runs."""
    return value if isinstance(value, Authored) else as_text(value)


class Rewrite(NodeTransformer):
    """Routes what Jinja has no hook for through filters that no author can name."""

    def _through(self, name: str, node: nodes.Expr, *args: nodes.Expr) -> nodes.Filter:
        return nodes.Filter(node, f"<{name}>", list(args), [], None, None, lineno=node.lineno)

    def visit_TemplateData(self, node: nodes.TemplateData) -> nodes.Node:
        return self._through("authored", nodes.Const(node.data, lineno=node.lineno))

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        self.generic_visit(node)
        return self._through("concat", nodes.List(node.nodes, lineno=node.lineno))

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        assert isinstance(node.iter, nodes.Expr)
        node.iter = self._through("each", node.iter)
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        self.generic_visit(node)
        if isinstance(node.node, nodes.Getattr):
            node.node = self._through("method", node.node.node, nodes.Const(node.node.attr))
        return node


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("+", "*", "**", "%"))

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined, finalize=_finalize, keep_trailing_newline=True, optimized=False)
        self.globals = {name: self.globals[name] for name in ("range", "dict", "namespace")}
        filters: dict[str, Any] = self.filters | {
            "tojson": lambda value, indent=None: _dump(plain(value), indent),
            "string": as_text,
            "join": _join,
            "fromjson": _from_json,
            "int": _strict_number("int", self.filters["int"]),
            "float": _strict_number("float", self.filters["float"]),
        }
        # A template is filled again after a crash, and must give the same value.
        del filters["random"]
        self.filters = {name: _guarded(name, filters[name], formats=name != "tojson") for name in filters}
        self.filters |= {"<authored>": Authored, "<concat>": _join, "<each>": _each, "<method>": _method}
        tests: dict[str, Any] = self.tests
        self.tests = {name: _guarded(name, tests[name], formats=False) for name in tests}

    @staticmethod
    def concat(pieces: Iterable[str]) -> str:
        return "".join(bounded(pieces))

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Data has keys and no attributes, so a missing `x.items` is undefined rather than a method."""
        if obj is UNKNOWN:
            return UNKNOWN.shown()
        if obj is not None and not isinstance(obj, Mapping | list | str | int | float):
            return super().getitem(obj, argument)
        if isinstance(argument, StrictUndefined):
            return argument
        try:
            return obj[argument]  # type: ignore[index]
        except (LookupError, TypeError):
            if isinstance(obj, Mapping):
                among = f"its keys are {', '.join(map(str, list(obj)[:12]))}" if obj else "it has no keys"
                if list(obj) == ["text"]:
                    among += "; if that holds JSON, read it with `| fromjson`"
            else:
                among = f"it is a list of {len(obj)}" if isinstance(obj, list) else f"it is {_dump(obj)[:40]}"
            return self.undefined(f"the value has no `{argument}`: {among}")

    def call(__self, __context: Context, __obj: Any, *args: Any, **kwargs: Any) -> Any:
        _tick()
        return _sized(super().call(__context, __obj, *args, **kwargs))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        _tick()
        if operator == "%" and isinstance(left, str):
            if any(given is UNKNOWN for given in (right if isinstance(right, tuple) else (right,))):
                return UNKNOWN.shown()
            _check_growth("format", left, [])
        elif operator == "**" and isinstance(left, int) and isinstance(right, int):
            check_size((left.bit_length() - 1) * right, _MOST_BITS)
        elif operator == "*":
            for repeated, times in ((left, right), (right, left)):
                if isinstance(repeated, str | list | tuple) and isinstance(times, int):
                    check_size(len(str(repeated)) * times)
        return _sized(super().call_binop(context, operator, left, right))
