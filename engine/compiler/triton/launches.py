"""Finds each `kernel[grid](...)` of a script, and works out its grid and its arguments."""

import ast
import copy
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...core.geometry import WARP
from ..arguments import number
from ..host.launch import work_out
from ..host.site import PassedArray, Site
from ..host.terms import UNKNOWN, Term, Values, apply, fixed, within
from ..outline import Given, HostLaunch
from ..python.constants import Constants
from ..python.script import Binding, Scope, Script, Spot, defaults
from .autotuning import Tuning
from .constexprs import as_text, from_text
from .device import constexprs, jit_functions
from .host import TorchScript, is_none
from .tensors import ONE, sides_of
from .uses import Uses

USUAL_WARPS = 4
_LONGEST_KEPT_ROW = 1 << 14
_SHORT_SIDES = (6, 3, 2, 5, 7)
Passed = dict[str, tuple[ast.expr, Spot] | Term]


def launch_of(
    script: Script, kernel: ast.FunctionDef, tuning: Tuning, use: Uses, given: Given
) -> HostLaunch | None:
    """The first launch that the script reaches, with the autotuner's first configuration."""
    chosen = {**(tuning.configurations[0] if tuning.configurations else {}), **given.constants}
    for call, at, compiled_by in _calls(script, kernel):
        reading = _Launch(script, kernel, use, call, at)
        reading.bind(compiled_by, tuning, chosen)
        if launch := reading.worked_out(given, tuning):
            return launch
    return None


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
        if is_method or Constants().known(launched, *there) is kernel:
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

    def _site(self) -> Site:
        scalars, template, arrays = {}, dict[str, Term | str](), {}
        for name in defaults(self.kernel):
            passed, template[name] = self.passed.get(name), ""
            text = as_text(*passed) if isinstance(passed, tuple) else ""
            array = self.host.arrays.of(*passed) if isinstance(passed, tuple) and not text else None
            if name in constexprs(self.kernel):
                template[name] = text if text and number(text) is None else self._term(name)
            elif isinstance(passed, tuple) and is_none(*passed):
                template[name] = "None"
            elif name in self.use.pointers or (array and array.on_device):
                arrays[name] = array
            elif (
                text in ("True", "False") or self._term(name).root is ONE
            ):  # Triton compiles a stride of 1 in
                template[name] = text or "1"
            else:
                scalars[name] = self._term(name)
        # Unknown tensors share their sides. That is safe to assume of one, so the others' sizes stay open.
        origins = (getattr(array, "origin", "") for array in arrays.values())
        known = {"", max(origins, key=self.host.arrays.asked_rank, default="")}
        known = {origin for origin in known if not origin or self.host.arrays.asked_rank(origin)}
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
        grid = self.host.term(*(self._applied(self._grid_node, self.at) or (self._grid_node, self.at)))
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

    def worked_out(self, given: Given, tuning: Tuning) -> HostLaunch | None:
        site = self._site()
        set_by_user = {name: number(given.constants.get(name, "")) for name in site.scalars}
        numbers = {name: value for name, value in set_by_user.items() if value is not None}
        given = replace(given, scalars={**numbers, **given.scalars})
        texts = {name: text for name, text in given.constants.items() if name not in site.scalars}
        texts |= self.constants
        values = Values({name: value for name, text in texts.items() if (value := number(text)) is not None})
        if any(values(test) is not None and not values(test) for test in site.conditions):
            return None
        made_up = self._made_up_sides(site, values, tuning)
        texts |= {term.label: str(size) for term, size in made_up.items()}
        # The block does not change what a program does, so the grid holds for any block.
        ranks = {name: len(sides_of(array.shape)) for name, array in site.arrays.items()}
        shapes = {
            name: _in_rank(shape, ranks[name]) for name, shape in given.shapes.items() if ranks.get(name)
        }
        launch = work_out([site], replace(given, block=None, shapes=shapes, constants=texts))
        assert launch is not None
        sides = {part for each in site.arrays.values() for part in within(each.shape) if part.op == "name"}
        terms = {**site.scalars, **{name: each.shape for name, each in site.arrays.items()}}
        numbers = {**launch.scalars, **given.scalars}
        return replace(
            launch,
            block=given.block or launch.block,
            constants={},
            follows_shapes=frozenset(name for name, term in site.scalars.items() if within(term) & sides),
            assumed=frozenset(name for name, term in terms.items() if within(term) & made_up.keys()),
            multiples_of_16=frozenset(n for n, v in numbers.items() if isinstance(v, int) and v % 16 == 0),
        )

    def _made_up_sides(self, site: Site, values: Values, tuning: Tuning) -> dict[Term, int]:
        """Values for the sides that nothing gives, which leave no program partly empty."""
        names = self.use.tiles & constexprs(self.kernel)
        tiles = [values(term) for name in names if isinstance(term := site.template[name], Term)]
        tiles += [number(each.get(name, "")) for each in tuning.configurations for name in names]
        tile = max((each for each in tiles if isinstance(each, int) and each > 1), default=0)
        cuts = [term.parts for term in within(site.grid) if term.op == "//"]
        shapes = sorted((sides_of(each.shape) for each in site.arrays.values()), key=len, reverse=True)
        made_up: dict[Term, int] = {}
        for axis, side in ((axis, side) for shape in shapes for axis, side in enumerate(shape[::-1])):
            for term in sorted(_open_names(side, values) - made_up.keys(), key=lambda term: term.label):
                steps = [values(step) for count, step in cuts if term in within(count) - within(step)]
                if steps and all(isinstance(step, int) and step > 0 for step in steps):
                    made_up[term] = math.lcm(*steps, 1 if axis else tile or 1) * (2 if axis else 3)
                elif axis:
                    made_up[term] = _SHORT_SIDES[(axis - 1) % len(_SHORT_SIDES)]
                else:
                    made_up[term] = tile * (2 if self.use.loops else 1) or 256
        return made_up


def _in_rank(shape: tuple[int, ...], rank: int) -> tuple[int, ...]:
    """With its first sides joined, or with ones in front."""
    joined = max(len(shape) - rank + 1, 1)
    return (*[1] * (rank - len(shape)), math.prod(shape[:joined]), *shape[joined:])


def _open_names(term: Term, values: Values) -> set[Term]:
    return {part for part in within(term) if part.op == "name" and not part.parts and values(part) is None}


class _Arguments(ast.NodeTransformer):
    def __init__(self, meta: str) -> None:
        self.meta = meta

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        match node:
            case ast.Subscript(ast.Name(self.meta), ast.Constant(str(name))):
                return ast.copy_location(ast.Name(f"[{name}]", ast.Load()), node)
        return self.generic_visit(node)
