"""Users' own crossover, mutation and selection.

Kernels call them by address. So the cached kernels hold none of a user's code and cannot go
stale, and a new operator costs only its own compilation.
"""

import ctypes
import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.core import caching, cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError
from numba.extending import lower_builtin, type_callable

from linkagelab.kernels.bits import ONE, lowest_bit
from linkagelab.kernels.jit import inline, routine
from linkagelab.xcs.conditions import Layout, accepted, set_range
from linkagelab.xcs.population import RULE

_CONDITION, _INTEGERS = types.int64[:, ::1], types.int64[::1]
_GENERATOR = numba.typeof(np.random.default_rng(0))
SIGNATURES = {
    "crossover": ("first, second, rng", types.none(_CONDITION, _CONDITION, _GENERATOR)),
    "mutation": (
        "condition, codes, sizes, rng",
        types.none(_CONDITION, _INTEGERS, _INTEGERS, _GENERATOR),
    ),
    "selection": ("rules, rng", types.int64(numba.from_dtype(RULE)[::1], _GENERATOR)),
}
_DRAWS = ("next_uint64", "next_uint32", "next_double")


class CustomOperators(NamedTuple):
    """The address of each function, or 0, and the memory that they work on."""

    crossover: Any
    mutation: Any
    selection: Any
    generator: Any  # the addresses of a NumPy bit generator's state and of its `_DRAWS`
    conditions: np.ndarray  # the two offspring's, then a copy of each from before the call
    integers: np.ndarray  # the input's codes, and each attribute's number of codes
    rules: np.ndarray  # a copy of the action set's numbers


class CustomFunctions:
    """What `CustomOperators` point to. Addresses hold for one process, so none is kept."""

    def __init__(
        self, functions: Mapping[str, Any], layout: Layout, slots: int, source: np.random.Generator
    ) -> None:
        self._functions = functions
        self._generator = source.spawn(1)[0] if functions else None
        attributes = len(layout.start) - 1
        self._memory = (
            np.zeros((4, attributes, 2), np.int64),
            np.zeros((2, attributes), np.int64),
            np.zeros(slots if "selection" in functions else 0, RULE),
        )

    def operators(self) -> CustomOperators:
        crossover, mutation, selection = (
            address_of(role, self._functions[role]) if role in self._functions else 0
            for role in SIGNATURES
        )
        generator = _addresses(self._generator) if self._generator else (0, 0, 0, 0)
        return CustomOperators(crossover, mutation, selection, generator, *self._memory)


def _addresses(generator: np.random.Generator) -> Any:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return generator
    interface = generator.bit_generator.ctypes
    draws = (ctypes.cast(getattr(interface, name), ctypes.c_void_p).value for name in _DRAWS)
    return (interface.state_address, *draws)


def address_of(role: str, operator: str | Callable[..., Any]) -> Any:
    """Of a function, or of the one that "module:function" names. Errors continue its name."""
    if isinstance(operator, str):
        try:
            operator = pkgutil.resolve_name(operator)
        except (ImportError, AttributeError, ValueError) as error:
            raise ValueError(f"names nothing that can be imported ({error})") from None
    return _compiled(role, operator)[0]


@cache
def _compiled(role: str, operator: Any) -> tuple[Any, Any]:
    """The address, and what keeps its code alive. Indices are checked, so a slip raises."""
    function = getattr(operator, "py_func", operator)
    arguments, signature = SIGNATURES[role]
    if not inspect.isfunction(function) or function.__code__.co_argcount != len(signature.args):
        raise ValueError(f"should be a function of ({arguments})")
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function, None
    options = {**getattr(operator, "targetoptions", {}), "nopython": True, "boundscheck": True}
    try:
        with _ignoring_cached_code():
            dispatcher: Any = numba.jit(signature, **options)(function)
    except NumbaError as error:
        returns = "an index" if role == "selection" else "nothing"
        raise ValueError(f"should compile, and return {returns}. Numba says:\n{error}") from None
    (result,) = dispatcher.overloads.values()
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name), dispatcher


@contextmanager
def _ignoring_cached_code() -> Iterator[None]:
    """A helper with `cache=True` would be stale after a change to a function in another file."""
    store: Any = caching.Cache
    with global_compiler_lock:
        load, store.load_overload = store.load_overload, lambda *_: None
        try:
            yield
        finally:
            store.load_overload = load


def _call(address: Any, *arguments: Any) -> Any:
    """Call an operator, whose last argument is the generator. Its exceptions pass through."""
    return address(*arguments)


def _signature_taking(count: int) -> Any:
    return next(signature for _, signature in SIGNATURES.values() if len(signature.args) == count)


@type_callable(_call)
def _type_call(_: Any) -> Any:
    def typer(address: Any, first: Any, second: Any, third: Any = None, fourth: Any = None) -> Any:
        return _signature_taking(2 + (third is not None) + (fourth is not None)).return_type

    return typer


@lower_builtin(_call, types.int64, types.VarArg(types.Any))
def _lower_call(context: Any, builder: Any, _: Any, values: Any) -> Any:
    address, *arrays, addresses = values
    signature = _signature_taking(len(arrays) + 1)
    generator = cgutils.create_struct_proxy(_GENERATOR)(context, builder)
    bits = cgutils.create_struct_proxy(numba.typeof(np.random.PCG64(0)))(context, builder)
    for place, name in enumerate(["state", *(f"fnptr_{draw}" for draw in _DRAWS)]):
        setattr(bits, name, builder.extract_value(addresses, place))
    generator.bit_generator = bits._getvalue()
    convention, returns = context.call_conv, signature.return_type
    function = builder.inttoptr(
        address, convention.get_function_type(returns, signature.args).as_pointer()
    )
    status, result = convention.call_function(
        builder, function, returns, signature.args, [*arrays, generator._getvalue()]
    )
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


@routine
def vary(
    custom: CustomOperators, layout: Layout, codes: np.ndarray, offspring: np.ndarray, cross: bool
) -> None:
    """Hand both offspring's conditions to the user's crossover, or else to their mutation."""
    conditions, integers = custom.conditions, custom.integers
    for child in range(2):
        _read(layout, offspring[child], conditions[child], conditions[2 + child])
    if cross:
        _call(custom.crossover, conditions[0], conditions[1], custom.generator)
    else:
        for child in range(2):
            for field in range(len(codes)):
                integers[0, field] = codes[field]
                integers[1, field] = layout.marker[field] - layout.start[field]
            _call(custom.mutation, conditions[child], integers[0], integers[1], custom.generator)
    for child in range(2):
        _write(layout, conditions[child], conditions[2 + child], offspring[child])


@inline
def _read(layout: Layout, genome: np.ndarray, condition: np.ndarray, copy: np.ndarray) -> None:
    """An attribute that is left open ranges over all its codes."""
    for field in range(len(condition)):
        condition[field, 0] = copy[field, 0] = 0
        condition[field, 1] = copy[field, 1] = layout.marker[field] - layout.start[field] - 1
    for word in range(len(genome)):
        specified = genome[word] & layout.markers[word]
        while specified:
            place = layout.field_of[64 * word + lowest_bit(specified)]
            low, high = accepted(layout, genome, place)
            condition[place, 0] = copy[place, 0] = low
            condition[place, 1] = copy[place, 1] = high
            specified &= specified - ONE


@inline
def _write(layout: Layout, condition: np.ndarray, before: np.ndarray, genome: np.ndarray) -> None:
    for field in range(len(condition)):
        low, high = condition[field, 0], condition[field, 1]
        if (low != before[field, 0]) | (high != before[field, 1]):
            if not 0 <= low <= high < layout.marker[field] - layout.start[field]:
                raise ValueError(
                    "An operator left a row of a condition that is not 0 <= lowest <= highest "
                    "< the attribute's number of codes."
                )
            set_range(layout, genome, field, low, high)


@routine
def select(
    custom: CustomOperators, rules: np.ndarray, members: np.ndarray, winners: np.ndarray
) -> None:
    """Fill `winners` with the slots of the members that the user's selection picks."""
    copies = custom.rules[: len(members)]
    for i in range(len(members)):
        copies[i] = rules[members[i]]
    for i in range(len(winners)):
        chosen = _call(custom.selection, copies, custom.generator)
        if not 0 <= chosen < len(members):
            raise ValueError("A selection must return an index from 0 to len(rules) - 1.")
        winners[i] = members[chosen]
