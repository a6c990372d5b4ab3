"""numba pipelines that optimise each entry point once, as a whole.

Left alone, numba optimises a function with all that it calls, and makes machine code of the lot, at every
level of a call chain. Leaving both to the outermost function compiles sooner, and lets LLVM inline far more.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


def _defined(module: Any) -> list[Any]:
    return [function for function in module.functions if not function.is_declaration]


def _share_unoptimised(library: Any) -> None:
    """Callers link in the raw code. Optimised a second time, its sums could be reordered differently."""
    library._shared_module = library._final_module.clone()
    for function in _defined(library._shared_module):
        function.linkage = "linkonce_odr"


class _InnerLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        _share_unoptimised(self)
        for function in _defined(self._final_module):
            function.linkage = "available_externally"  # so that no machine code is made


class _OuterLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        _share_unoptimised(self)
        for function in _defined(self._final_module):
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._optimize_final_module()


class Outer(Compiler):  # type: ignore[misc]
    library_class: Any = _OuterLibrary

    def __init__(self, typing_context: Any, target_context: Any, _library: Any, *rest: Any) -> None:
        library = self.library_class(target_context.codegen(), "tankq")
        library.enable_object_caching()
        super().__init__(typing_context, target_context, library, *rest)


class Inner(Outer):
    library_class = _InnerLibrary


class Entry(CPUDispatcher):  # type: ignore[misc]
    """To a kernel that calls it, this is its plain function, which saves making machine code of it twice."""

    @property
    def _numba_type_(self) -> Any:
        self.typingctx.refresh()
        return self.typingctx.resolve_value_type(self.py_func)
