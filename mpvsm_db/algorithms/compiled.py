"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS: Any = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
}


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result on disk. Sums may be reordered, to vectorise."""
    compiler = numba.njit(cache=True, **OPTIONS)
    return cast("Function", compiler(function))


def _prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        address = builder.bitcast(builder.gep(data, [arguments[1]]), pointer)
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(hint, [address, flag(0), flag(3), flag(1)])  # read, keep in cache, data

    return numba.void(array, numba.int64), emit


prefetch = cast("Callable[[Any, int], None]", intrinsic(_prefetch))
"""In compiled code, ask for an element of a contiguous array ahead of its use. An index out of
bounds is harmless."""
