"""Finds each `kernel[grid](...)` of a script, and reads its grid and its arguments as terms."""

import ast
import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from ...core.geometry import WARP
from ..arguments import number
from ..host.site import PassedArray, Site
from ..host.terms import UNKNOWN, Term, Values, apply, fixed
from ..outline import Given, HostLaunch
from ..python.constants import Constants
from ..python.script import Binding, Scope, Script, Spot, defaults
from .autotuning import Tuning
from .constexprs import as_text, from_text
from .contiguous import contiguous_site
from .device import constexprs, jit_functions
from .host import TorchScript
from .sizing import Sizing
from .tensors import ONE, sides_of
from .uses import Uses

USUAL_WARPS = 4
_LONGEST_KEPT_ROW = 1 << 14
_MOST_LAUNCHES = 8
Passed = dict[str, tuple[ast.expr, Spot] | Term]


def launch_of(
    script: Script, kernel: ast.FunctionDef, tuning: Tuning, use: Uses, given: Given
) -> HostLaunch | None:
    """The first launch that the script reaches, in the first configuration. One on known tensors is best."""
    chosen = {**(tuning.configurations[0] if tuning.configurations else {}), **given.constants}
    sizing, found = Sizing(use, tuning, use.tiles & constexprs(kernel)), []
    for call, at, compiled_by in islice(_calls(script, kernel), _MOST_LAUNCHES):
        reading = _Launch(script, kernel, use, call, at)
        reading.bind(compiled_by, tuning, chosen)
        asked = replace(given, constants={**given.constants, **reading.constants})
        if launch := sizing.launch(reading.site(), asked, reading.host.arrays.open_sides):
            found.append(launch)
            if not launch.assumed:
                return launch
    if not found and (site := contiguous_site(kernel, use)):
        return sizing.launch(site, given, {})
    return found[0] if found else None


def _calls(script: Script, kernel: ast.FunctionDef) -> Iterator[tuple[ast.Call, Spot, ast.Call | None]]:
    """With the `kernel.warmup(...)` that has compiled it, if it is launched in that way."""
    for call, scope in script.calls:
        at = Spot(scope, call.lineno)
        if not isinstance(call.func, ast.Subscript):
            continue
        launched, there = at.follow(call.func.value)
        compiled_by = None
        match launched:
            case ast.Call(ast.Attribute(owner, "warmup")) as warmup:
                launched, compiled_by = owner, warmup
            case ast.Call(_, [wrapped]):  # as `wrap_triton(kernel)`
                launched = wrapped
        is_method = isinstance(launched, ast.Attribute) and launched.attr == kernel.name
        function = Constants().known(launched, *there)
        is_copy = isinstance(function, ast.FunctionDef) and function.name == kernel.name  # as in a notebook
        if is_method or (is_copy and ast.dump(function) == ast.dump(kernel)):
            yield call, at, compiled_by


class _Launch:
    def __init__(self, script: Script, kernel: ast.FunctionDef, use: Uses, call: ast.Call, at: Spot) -> None:
        self.script, self.kernel, self.use, self.call, self.at = script, kernel, use, call, at
        self.host = TorchScript(script, jit_functions(script))
        self.passed: Passed = {}
        self.constants: dict[str, str] = {}
        """The host's variables that are passed for a `constexpr` which the user has set."""
        self.is_grid_stale = False

    def bind(self, compiled_by: ast.Call | None, tuning: Tuning, chosen: Mapping[str, str]) -> None:
        outer = Spot(self.script.functions[self.kernel], self.kernel.lineno)
        self.passed = {name: (node, outer) for name, node in defaults(self.kernel).items() if node}
        listed: list[tuple[ast.expr, Spot] | Term] = []
        for node in self.call.args:
            listed += (
                self.host.arrays.terms([node], self.at)
                if isinstance(node, ast.Starred)
                else [(node, self.at)]
            )
            if listed[-1] is UNKNOWN:
                break
        self.passed |= dict(zip(defaults(self.kernel), listed, strict=False))
        keywords = [*(compiled_by.keywords if compiled_by else ()), *self.call.keywords]
        self.passed |= {each.arg: (each.value, self.at) for each in keywords if each.arg}
        settable = {*constexprs(self.kernel), "num_warps"} & chosen.keys()
        for name in settable:
            self._set(name, chosen[name])
        for name, function in tuning.heuristics:
            if name not in settable and (result := self._applied(function, outer)):
                self.passed[name] = result

    def _set(self, name: str, text: str) -> None:
        written = self.passed.get(name)
        if isinstance(written, tuple) and isinstance(written[0], ast.Name):
            self.constants[written[0].id] = text
        elif written and name != "num_warps" and Values()(self._term(name)) != number(text):
            self.is_grid_stale = not self._grid_is_function
        value = from_text(name, text)
        is_plain = value is None or isinstance(value, int | float | str)
        self.passed[name] = (ast.Constant(value), self.at) if is_plain else UNKNOWN

    @property
    def _grid_node(self) -> ast.expr:
        assert isinstance(self.call.func, ast.Subscript)
        return self.call.func.slice

    @property
    def _grid_is_function(self) -> bool:
        return self._applied(self._grid_node, self.at) is not None

    def _applied(self, node: ast.expr, at: Spot) -> tuple[ast.expr, Spot] | None:
        """What `lambda meta: ...` gives, with the kernel's arguments in place of each `meta["NAME"]`."""
        function: object = at.follow(node)[0]
        if not isinstance(function, ast.Lambda):
            function = Constants().known(node, *at)
        match function:
            case ast.Lambda(ast.arguments(args=[meta]), body):
                pass
            case ast.FunctionDef(_, ast.arguments(args=[meta]), [ast.Return(ast.expr() as body)]):
                pass
            case _:
                return None
        bindings = {
            f"[{name}]": [Binding(0, each[1].scope, each[0], each[1].line)]
            for name, each in self.passed.items()
            if isinstance(each, tuple)
        }
        return _Arguments(meta.arg).visit(copy.deepcopy(body)), Spot(Scope(at.scope, bindings), at.line)

    def _term(self, name: str) -> Term:
        passed = self.passed.get(name, UNKNOWN)
        return self.host.term(*passed) if isinstance(passed, tuple) else passed

    def site(self) -> Site:
        scalars, template, arrays = {}, dict[str, Term | str](), {}
        for name in defaults(self.kernel):
            passed, template[name] = self.passed.get(name), ""
            passed = (
                self.host.arrays.chosen(*passed)
                if isinstance(passed, tuple) and name in self.use.pointers
                else passed
            )
            text = as_text(*passed) if isinstance(passed, tuple) else ""
            array = self.host.arrays.of(*passed) if isinstance(passed, tuple) and not text else None
            if name in constexprs(self.kernel):
                template[name] = text if text and number(text) is None else self._term(name)
            elif isinstance(passed, tuple) and self.host.arrays.is_none(*passed):
                template[name] = "None"
            elif name in self.use.pointers or (array and array.on_device):
                arrays[name] = array
            elif text in ("True", "False") or self._term(name).root is ONE:
                template[name] = text or "1"  # Triton compiles a stride of 1 in
            else:
                scalars[name] = self._term(name)
        # Unknown tensors share their sides. That is safe to assume of one, so the others' sizes stay open.
        grid = self.host.term(*(self._applied(self._grid_node, self.at) or (self._grid_node, self.at)))
        ranks = self.host.arrays.asked_ranks
        origins = [origin for array in arrays.values() if ranks.get(origin := getattr(array, "origin", ""))]
        known = {"", max(origins, key=lambda origin: ranks[origin], default="")}
        passed_arrays = {
            name: PassedArray(
                (getattr(each, "stored", None) or each.shape)
                if getattr(each, "origin", "") in known
                else UNKNOWN,
                each.fill,
                each.dtype,
                each.memory,
                each.offset,
                own_shape=True,
            )
            for name, each in arrays.items()
            if each
        }
        warps = self._term("num_warps") if "num_warps" in self.passed else fixed(USUAL_WARPS)
        rows = (sides[-1] for each in passed_arrays.values() if len(sides := sides_of(each.shape)) > 1)
        return Site(
            line=self.call.lineno,
            grid=UNKNOWN if self.is_grid_stale else grid,
            block=apply("*", apply("or else", warps, fixed(USUAL_WARPS)), fixed(WARP)),
            shared_bytes=UNKNOWN,
            scalars=scalars,
            arrays=passed_arrays,
            template=template,
            conditions=tuple(self._conditions()),
            # A shorter row could hide that it does not fit in its block.
            kept=frozenset(size for size in map(Values(), rows) if size and size <= _LONGEST_KEPT_ROW),
        )

    def _conditions(self) -> Iterator[Term]:
        for node in ast.walk(self.script.tree):
            for holds, arm in ((True, node.body), (False, node.orelse)) if isinstance(node, ast.If) else ():
                if arm and arm[0].lineno <= self.call.lineno <= (arm[-1].end_lineno or 0):
                    assert isinstance(node, ast.If)
                    test = self.host.term(node.test, Spot(self.script.scope_at(node.lineno), node.lineno))
                    yield test if holds else apply("!", test)


class _Arguments(ast.NodeTransformer):
    def __init__(self, meta: str) -> None:
        self.meta = meta

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        match node:
            case ast.Subscript(ast.Name(self.meta), ast.Constant(str(name))):
                return ast.copy_location(ast.Name(f"[{name}]", ast.Load()), node)
        return self.generic_visit(node)
