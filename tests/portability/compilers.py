"""The main kernels' programs, and what the compilers of AMD and Intel report on them."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, lqcd

TOOLS = BUILD / "portability"
VENDORS = {"gfx90a": "AMD", "gfx942": "AMD", "pvc": "Intel"}


@dataclass(frozen=True)
class Program:
    quark: str
    options: str
    source: str

    def __getitem__(self, definition):
        found = re.search(rf"^#define {definition} (\d+)$", self.source[:4000], re.M)
        return int(found[1]) if found else 0

    @property
    def file(self):
        return re.findall(r'^#line 1 "(.*)"', self.source, re.M)[1]

    @property
    def is_hop(self):
        return self.file.endswith("hop.cl")


@dataclass(frozen=True)
class Report:
    """Of one kernel. Scratch memory is in bytes of a work-item, and occupancy is the waves on one
    of AMD's SIMD units, or the threads on one of Intel's vector engines."""

    kernel: str
    registers: int
    scratch: int
    occupancy: int


def programs(vendor):
    """All candidates of the tuner, in the order in which it tries them."""
    with tempfile.TemporaryDirectory() as folder:
        lqcd(vendor, folder, program=BUILD / "write-programs")
        texts = {path.name: path.read_text() for path in sorted(Path(folder).iterdir())}
    return [
        Program(name.split(".")[0], *text.removeprefix("// ").split("\n", 1))
        for name, text in texts.items()
    ]


def first_candidates(all_programs):
    first = {}
    for program in all_programs:
        first.setdefault((program.quark, program.source), program)
    return list(first.values())


def output_of(command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert result.returncode == 0, f"{command}\n{result.stdout}\n{result.stderr}"
    return result.stdout


def number_after(label, text):
    return int(re.search(rf"{label}: +(\d+)", text)[1])


def amd_reports(target, options, source):
    """ROCm's driver compiles with -O3, and turns -Wb, into -mllvm."""
    command = [TOOLS / "amd/bin/clang-19", "-x", "cl", "-O3", "--target=amdgcn-amd-amdhsa"]
    command += [f"-mcpu={target}", f"--rocm-device-lib-path={TOOLS}/amd/lib/amdgcn/bitcode"]
    command += [*options.replace("-Wb,", "-mllvm ").split(), "-S", "-o", "-", "-"]
    parts = re.split(r"\.amdhsa_kernel (\w+)", output_of(command, input=source))
    labels = ("; TotalNumVgprs", "; ScratchSize", "; Occupancy")
    return [
        Report(name, *(number_after(label, text) for label in labels))
        for name, text in zip(parts[1::2], parts[2::2], strict=True)
    ]


def intel_report(name, text):
    """A vector engine has 1024 registers, and a thread's scratch memory serves all its items."""
    registers = number_after("grf_count", text)
    sizes = re.findall(r"usage: +(?:private|spill_fill|single)_space\s+size: +(\d+)", text)
    scratch = -(-sum(map(int, sizes)) // number_after("simd_size", text))
    return Report(name, registers, scratch, 1024 // registers)


def intel_reports(target, options, source):
    """The binary describes its kernels in plain text."""
    (libraries,) = (TOOLS / "intel/usr/lib").glob("*-linux-gnu")
    command = [TOOLS / "intel/usr/bin/ocloc", "compile", "-device", target, "-file", "program.cl"]
    command += ["--format", "zebin", "-options", options]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.cl").write_text(source)
        output_of(command, cwd=folder, env=os.environ | {"LD_LIBRARY_PATH": str(libraries)})
        (binary,) = Path(folder).glob("*.bin")
        description = re.search(rb"\nkernels:\n[^\0]*", binary.read_bytes())[0].decode("latin-1")
    parts = re.split(r"\n  - name: +(\w+)", description)
    pairs = zip(parts[1::2], parts[2::2], strict=True)
    return [
        intel_report(name, text)
        for name, text in pairs
        if "grf_count" in text and f" {name}(" in source
    ]


def reports(target, options, source):
    compiler = amd_reports if VENDORS[target] == "AMD" else intel_reports
    return compiler(target, options, source)
