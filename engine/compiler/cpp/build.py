"""Instantiates one kernel of a C++ program, and compiles it for each architecture that it tells apart."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache

from ...core.errors import UnsupportedError
from ...core.ptx.kernel import Kernel
from ...core.ptx.markers import if_marked
from ...core.wording import Message, Option
from ..host.launch import work_out
from ..host.site import Site
from ..nvrtc import NvrtcOutput, compile_cuda
from ..outline import Compiled, Given, HostLaunch, KernelCandidate
from ..settings import CompileSettings
from ..targets import OLDEST, is_too_new, most_threads, oldest_target
from . import architectures, checking_build, declarations, headers, parameter_types, templates
from .chunks import DEVICE, Chunk
from .compile_errors import Complaint, complaints, explain
from .extract import WORD, SourceProgram
from .facts import with_facts
from .host import read_launches
from .kernel_head import KernelHead, kernel_head
from .open_sizes import OpenSizes, meaning_of
from .script_launches import script_launches

_MOST_TRIES = 4
_INTRINSIC = re.compile(r'"(__\w+|atomic\w+)"')


def read_source(text: str, uploads: Mapping[str, str], folders: Sequence[str]) -> "CudaSource":
    """Headers are read anew, since they may have changed. If none has, all that was worked out is kept."""
    return _source(text, SourceProgram.of(text, uploads, folders))


@lru_cache(maxsize=8)
def _source(text: str, program: SourceProgram) -> "CudaSource":
    return CudaSource(text, program)


class CudaSource:
    def __init__(self, text: str, program: SourceProgram) -> None:
        self.text, self.program = text, program
        self.chunks = self.program.kernels(self.program.source)
        self.kernels = tuple(self.chunks)
        self._sites = cache(self._read_sites)

    def why_no_kernel(self) -> str | None:
        holders = [file.name for file in self.program.files[1:] if self.program.kernels(file)]
        if not holders:
            return None
        return f"This file has no kernel of its own. Check {' or '.join(holders)}, which it includes."

    @cached_property
    def _heads(self) -> dict[KernelCandidate, KernelHead]:
        return {kernel: kernel_head(self.program, chunk) for kernel, chunk in self.chunks.items()}

    def _read_sites(self, program: range, chosen: KernelCandidate | None) -> dict[str, list[Site]]:
        """`chosen` says which of several kernels of one name the launches are taken to call."""
        heads = {kernel.name: self._heads[kernel] for kernel in (*self.kernels, chosen) if kernel}
        sites = read_launches(self.program.source, self.program.host_code(program), heads)
        return sites | script_launches(self.text, heads) if self.program.in_python else sites

    def launch(self, kernel: KernelCandidate, given: Given | None = None) -> HostLaunch | None:
        """Of several kernels of one name, each has the launches from its own line to the next one's."""
        program = self.program.program_around(self.chunks[kernel])
        if kernel.label == kernel.name:
            return work_out(self._sites(program, None).get(kernel.name, ()), given)
        sites = self._sites(program, kernel).get(kernel.name, [])
        later = (each.line for each in self.kernels if each.name == kernel.name and each.line > kernel.line)
        end = min(later, default=math.inf)
        return work_out([site for site in sites if kernel.line <= site.line < end] or sites, given)

    def compile(
        self, kernel: KernelCandidate, settings: CompileSettings, host: HostLaunch | None
    ) -> Compiled:
        chunk = self.chunks[kernel]
        template = declarations.template_parameters(chunk)
        code = " ".join(token.text for each in self.program.needed(chunk) for token in each.tokens)
        sizes = OpenSizes(settings, host.block if host else None, code)
        written = launch = self.launch(kernel) if template else None
        if host and host != written and settings.block in (None, host.block):
            launch = host
        elif written:
            launch = self.launch(kernel, Given(block=settings.block, constants=settings.args))
        arguments = templates.instantiate(chunk, self.program.type_names, sizes, written, launch)
        expression = "::".join((*chunk.scope, kernel.name))
        expression += f"<{', '.join(arguments.values())}>" if template else ""
        unit = _Unit(self.program, chunk, expression, sizes)
        if "<<<" in re.sub(r"#\s*define(.*\\\n)*.*", "", unit.code):  # the host's macros are kept too
            raise UnsupportedError(
                f"{kernel.name} launches kernels itself (dynamic parallelism), which the check cannot run.",
                kernel.line,
            )
        if re.search(r"\bwmma\s*::", unit.code):
            raise UnsupportedError(
                f"{kernel.name} uses the tensor cores (wmma), which the CPU model does not have.", kernel.line
            )
        outputs = {
            each: unit.compile(each) for each in architectures.to_compile(self.program, unit.kept, unit.code)
        }
        if not (versions := {each: output for each, output in outputs.items() if output.ptx}):
            versions = unit.on_newer_cards(outputs)
        if not versions:
            raise explain(next(iter(outputs.values())).log, self.program, kernel, chunk, expression)

        branches: dict[str, tuple[int, Kernel]] = {}
        own = None
        for capability, output in versions.items():
            headers.refuse_file_access(output.ptx)
            builds = output.ptx, output.checking_ptx, output.older_card_ptx
            ptx, checking, older = (parameter_types.IN_PTX.sub("", each) for each in builds)
            plain = Kernel(
                kernel.name,
                output.entry,
                "cuda",
                self.text,
                ptx,
                checking_ptx=checking,
                checking_failed=output.checking_failed,
                older_card_ptx=older,
            )
            version = (capability, with_facts(plain))
            version = branches.setdefault(_instructions(ptx), version)
            if not own or capability <= (settings.architecture or 0):
                own = version[1]
                listed = parameter_types.IN_PTX.findall(output.ptx)[0]
        assert own
        parameters, variables = unit.probe.read(listed, settings.dtype or "float32", kernel.line)
        if accessors := {p.position: p.index_bytes for p in parameters if p.index_bytes}:
            facts = replace(own.facts, accessors=accessors)
            own = replace(own, facts=facts)
            branches = {key: (c, replace(k, facts=facts)) for key, (c, k) in branches.items()}
        notes = [*unit.notes(), *(_no_branch(c, output) for c, output in outputs.items() if not output.ptx)]
        if template:
            setting = Option("arg", "VALUE", template[-1].name)
            notes.insert(0, Message(f"Compiled as {expression}. To change that, set ", setting, "."))
        fitted = (p.name for p in template if templates.is_fitted(p) and p.name not in settings.args)
        return Compiled(
            own,
            parameters,
            tuple(notes),
            (*unit.macros, *arguments),
            variables,
            tuple(branches.values()) if len(branches) > 1 else (),
            tuple(name for name in fitted if arguments[name] == "true"),
            follows_block=sizes.follows_block,
            follows_n=sizes.follows_n,
            assumed=sizes.assumed,
            block=sizes.block if sizes.follows_block else None,
            shape=sizes.shape if sizes.follows_n else None,
            max_threads=most_threads(own.ptx),
        )


class _Unit:
    """What is handed to the compiler: the kernel, and all that it seems to need."""

    def __init__(self, program: SourceProgram, kernel: Chunk, expression: str, sizes: OpenSizes) -> None:
        self.sizes, settings = sizes, sizes.settings
        args = settings.args
        self.program, self.kernel, self.expression = program, kernel, expression
        self.kept = program.needed(kernel, WORD.findall(" ".join([expression, *args.values()])))
        self.code = "\n".join(program.device_code(self.kept).values())
        self.oldest_target = oldest_target(self.code + expression)
        declared = declarations.parameters(kernel)
        own = {p.name for p in (*declared, *declarations.template_parameters(kernel))}
        words = set(WORD.findall(self.code)) - own if args else set()
        self.macros = {name: templates.as_code(name, value) for name, value in args.items() if name in words}
        body = next(token for token in kernel.outside if token.text == "{")
        used = program.expanded(token.text for token in kernel.tokens if token.start > body.start)
        self.unused = [p for p in declared if p.name not in used]
        self.probe = parameter_types.TypeProbe(declared, {p.name for p in self.unused}, self.kept)
        self.undefined: dict[str, str] = {}
        """The sizes that the source never defines, with the values that they were given."""
        self.stand_ins: list[str] = []
        """Unknown types that only unused parameters have."""

    def compile(self, capability: int) -> NvrtcOutput:
        """If it fails even with what can be repaired, the log is the first that blames the kernel itself."""
        kept, reported = self.kept, None
        for _ in range(_MOST_TRIES):
            output = self._compile(kept, capability)
            if parameter_types.IN_PTX.search(output.ptx):
                return output
            listed = complaints(output.log)
            unknown = {each.undefined for each in listed} & self._spare_types() - {*self.stand_ins}
            self.stand_ins += sorted(unknown)
            unknown |= self._define_sizes({each.undefined for each in listed} - unknown)
            reported = reported or (None if unknown else NvrtcOutput(output.log))
            sound = [chunk for chunk in kept if not self._is_broken_host_code(chunk, listed)]
            if not unknown and len(sound) == len(kept):
                break
            kept = sound
        return reported or NvrtcOutput(output.log)

    def _define_sizes(self, undefined: set[str]) -> set[str]:
        """A kernel that was copied out of a program has often lost its `#define BLOCK_SIZE`.

        In a whole program, or beside a name that is spelled almost alike, it is the author's mistake.
        """
        words = set(WORD.findall(self.program.source.code))
        if not self.sizes.settings.assume_macros or ("main" in words and not self.program.missing):
            return set()
        spellings = Counter(word.replace("_", "").lower() for word in words - {"blockDim", "warpSize"})
        meanings = {
            name: meaning_of(name)
            for name in undefined
            if name.isupper() and spellings[name.replace("_", "").lower()] == 1
        }
        found = {name: self.sizes.value(name, meaning) for name, meaning in meanings.items() if meaning}
        self.macros |= found
        self.undefined |= found
        return set(found)

    def on_newer_cards(self, failed: Mapping[int, NvrtcOutput]) -> dict[int, NvrtcOutput]:
        """Some intrinsics, such as those for bfloat16, are not declared for the oldest cards."""
        lacking = any(_INTRINSIC.search(each.message) for each in complaints(failed[max(failed)].log))
        for capability in (each for each in (80, 90) if lacking and each > max(failed)):
            if (output := self.compile(capability)).ptx:
                return {capability: output}
        return {}

    def notes(self) -> list[str]:
        notes: list[str] = []
        if self.program.missing:
            notes.append(
                f"Compiled without {', '.join(self.program.missing)}: not found, and not needed for that."
            )
        used = {name for chunk in self.kept if chunk is not self.kernel for name in chunk.names}
        copies = {tuple(token.text for token in chunk.tokens) for chunk in self.kept}
        for chunk in self.program.superseded(self.kernel):
            if chunk.names & used and tuple(token.text for token in chunk.tokens) not in copies:
                name, line = min(chunk.names & used), self.program.source.line(chunk.span[0])
                notes.append(f"{name} is defined more than once. The definition on line {line} was left out.")
        for name, value in self.undefined.items():
            setting = Option("arg", "VALUE", name)
            notes.append(
                Message(
                    f"{name} is not defined here, so it was set to {value}. To change that, set ",
                    setting,
                    ".",
                )
            )
        if self.stand_ins:
            notes.append(
                f"{', '.join(self.stand_ins)} is not defined here, and only an unused parameter needs it."
            )
        words = self.program.expanded(word for chunk in self.kept for word in chunk.words)
        if old := sorted(word for word in words if re.fullmatch(headers.LEGACY, word)):
            notes.append(
                f"Today's compilers lack {', '.join(old)}: checked as the _sync form, over the active lanes."
            )
        return notes

    def _compile(self, kept: list[Chunk], capability: int) -> NvrtcOutput:
        files = self.program.device_code(kept, self.macros)
        probe = self.probe.code(self.expression)
        headers.refuse_file_access(probe)
        words = self.program.expanded(word for chunk in kept for word in chunk.words)
        # A macro that the kernel never uses must not bring in a slow header.
        used = re.sub(
            r"#\s*define\s+(\w+)(\\\n|.)*", lambda m: m[0] if m[1] in words else "", "\n".join(files.values())
        )
        prelude = headers.prelude(" ".join([used, self.expression, *self.macros.values()]))
        macros = self.macros.keys() - self.program.constants(kept, self.macros).keys()
        prelude += "".join(f"#define {name} {self.macros[name]}\n" for name in sorted(macros))
        prelude += "".join(f"struct {name} {{}};\n" for name in self.stand_ins)
        if capability < self.oldest_target:
            files = {name: architectures.as_if_for(capability, text) for name, text in files.items()}
        files[self.program.source.alias] += f"\n\n{probe}\n"
        output = _compile(tuple(files.items()), self.expression, prelude, max(capability, self.oldest_target))
        if (
            output.ptx
            and capability == OLDEST
            and is_too_new(self.oldest_target, self.sizes.settings.architecture)
        ):
            return replace(output, older_card_ptx=compile_cuda(files, self.expression, prelude, OLDEST).ptx)
        return output

    def _spare_types(self) -> set[str]:
        """The words that the kept code has in the unused parameters' types alone."""
        spare = [word for parameter in self.unused for word in parameter.words]
        every = [token.text for chunk in self.kept for token in chunk.tokens]
        return {word for word in spare if spare.count(word) == every.count(word)}

    def _is_broken_host_code(self, chunk: Chunk, listed: list[Complaint]) -> bool:
        """It was kept only because it shares a name with something in the kernel."""
        if chunk.words & DEVICE or not chunk.names or chunk is self.kernel:
            return False
        file = next(file for file in self.program.files if any(each is chunk for each in file.chunks))
        first, last = map(file.line, chunk.span)
        return any(each.file == file.alias and first <= each.line <= last for each in listed)


@lru_cache(maxsize=32)
def _compile(
    files: tuple[tuple[str, str], ...], expression: str, prelude: str, capability: int
) -> NvrtcOutput:
    output = compile_cuda(dict(files), expression, prelude, capability)
    marked = {name: checking_build.marked(text) for name, text in files if output.ptx}
    if not marked or marked == dict(files):
        return output
    checking = compile_cuda(marked, expression, f"{prelude}\n{checking_build.prelude()}", capability)
    if not checking.ptx or checking.entry != output.entry:
        return replace(output, checking_failed=True)
    return replace(output, checking_ptx=if_marked(checking.ptx))


def _instructions(ptx: str) -> str:
    return re.sub(r"(?m)^\s*(//|\.(version|target|file|loc)\b).*\n|(?s:\.section.*)", "", ptx)


def _no_branch(capability: int, output: NvrtcOutput) -> str:
    why = next((f": {each.message}" for each in complaints(output.log)), "")
    return f"It does not compile for compute capability {capability / 10}{why}."
