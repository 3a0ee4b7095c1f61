"""The decorators that compile every kernel."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary, ll
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import register_jitable

# These transform array expressions and closures, which no `inplace_kernel` has.
_UNUSED_PASSES = (NopythonRewrites, InlineClosureLikes)


class _SinglePassLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A code library that runs LLVM's optimizer once.

    Numba runs it three times in order to prune reference counts, which these functions do not have.
    Numba has no option for this, so two of its private methods are overridden.
    """

    vectorizes_loops = True

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = str(self.codegen.target_data)

    def _optimize_final_module(self) -> None:
        options = ll.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization = options.loop_interleaving = self.vectorizes_loops
        options.loop_unrolling = options.slp_vectorization = False
        builder = ll.create_pass_builder(self.codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _SinglePassCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        state = self.state
        state.library = _SinglePassLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        # The loops of a subkernel are vectorized in the kernels that call it.
        state.library.vectorizes_loops = not state.flags.no_cpython_wrapper
        state.library.enable_object_caching()
        pipelines = super().define_pipelines()
        for pipeline in pipelines:
            pipeline.passes = [step for step in pipeline.passes if step[0] not in _UNUSED_PASSES]
            pipeline.finalize()
        return pipelines


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """A cache that loads a kernel without importing numba's compiler, which takes 0.2 s.

    Kernels must then not use hashing, dictionaries, sets or BLAS, whose symbols that import adds.
    """

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INPLACE_OPTIONS = _OPTIONS | {"_nrt": False, "pipeline_class": _SinglePassCompiler}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` on first use, and cache it on disk if a cache directory is writable.

    The cache is invalidated only by changes to the kernel's own file, so its callees stay in that
    file and constants from other files are passed as arguments.
    """
    return _create_dispatcher(function, _OPTIONS)


def inplace_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function`, which allocates and returns no array, in half the time of a `kernel`."""
    return _create_dispatcher(function, _INPLACE_OPTIONS)


def subkernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Inline `function` into the kernels that call it. It must not allocate an array.

    It has no Python wrapper and no specialization per literal argument.
    """
    return cast(Function, register_jitable(forceinline=True, **_INPLACE_OPTIONS)(function))


def _create_dispatcher[Function: Callable[..., Any]](
    function: Function, options: dict[str, Any]
) -> Function:
    dispatcher = numba.njit(nogil=True, **options)(function)
    # Numba raises RuntimeError on a read-only file system.
    with suppress(RuntimeError):
        dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)
