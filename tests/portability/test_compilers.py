"""Registers, scratch memory and occupancy of the main kernels on GPUs that we do not have."""

import functools
import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from harness import thorough
from portability.compilers import VENDORS, first_candidates, programs, reports

# Those of a trajectory that take the most time, after the hops.
OTHER_KERNELS = ["gauge_force", "hop_force", "field_strength", "add_strength_force"]
OTHER_KERNELS += ["add_outer_weights", "invert_blocks", "middle_staples"]

programs_of = functools.cache(programs)
reports_of = functools.cache(reports)


def compiled(target, chosen):
    """Pairs of a program and the report on one of its kernels."""
    jobs = {(target, program.options, program.source) for program in chosen}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda job: reports_of(*job), jobs))
    return [(p, report) for p in chosen for report in reports_of(target, p.options, p.source)]


def span(values):
    low, high = min(values), max(values)
    return str(low) if low == high else f"{low}-{high}"


def print_table(target, pairs, label):
    rows = defaultdict(list)
    for program, report in pairs:
        rows[label(program, report)].append(report)
    print(f"\n{target:72} {'programs':>8} {'registers':>9} {'scratch':>9} {'occupancy':>9}")
    for name, own in sorted(rows.items()):
        columns = zip(*((r.registers, r.scratch, r.occupancy) for r in own), strict=True)
        print(f"{name:72} {len(own):8}", *(f"{span(values):>9}" for values in columns))


def meets_limits(target, program, report):
    if VENDORS[target] == "Intel":
        return report.scratch == 0
    return report.occupancy >= (2 if program["BITS"] == 64 else 3) and report.scratch < 100


def describe(program):
    names = ("BITS", "COLUMNS", "WITH_GHOSTS", "SITE_PLACE", "SITE_PARTS", "EXPANDED")
    return " ".join([program.quark, *(f"{name}={program[name]}" for name in names)])


def hops_of(target):
    hops = [p for p in first_candidates(programs_of(VENDORS[target])) if p.is_hop]
    cases = {(p.quark, p["BITS"], p["COLUMNS"] > 1, p["WITH_GHOSTS"]) for p in hops}
    assert len(cases) == 8 * 3 * 2 * 2
    return hops


def check_hops(target, hops):
    pairs = compiled(target, hops)
    assert len(pairs) == len(hops) > 0
    print_table(target, pairs, lambda program, _: f"{program.quark} hop, {program['BITS']} bit")
    assert [(describe(p), r) for p, r in pairs if not meets_limits(target, p, r)] == []


@pytest.mark.parametrize("target", ["gfx90a", thorough("gfx942"), "pvc"])
def test_the_largest_hops_meet_the_limits(target):
    """They have many columns and ghosts, and the largest site matrices."""
    quarks = ("twisted clover", "clover doublet", "HISQ")
    hops = [p for p in hops_of(target) if p.quark in quarks and p["COLUMNS"] > 1]
    check_hops(target, [p for p in hops if p["WITH_GHOSTS"] and not p["EXPANDED"]])


@pytest.mark.thorough
@pytest.mark.parametrize("target", VENDORS)
def test_all_hops_meet_the_limits(target):
    check_hops(target, hops_of(target))


@pytest.mark.parametrize("target", ["gfx90a", "pvc"])
def test_a_hop_without_its_controls_misses_the_limits(target):
    """So the reports can show a miss, and the options do reach the compiler."""
    hop = next(p for p in hops_of(target) if p.quark == "doublet" and p["BITS"] == 16)
    ((_, report),) = compiled(target, [replace(hop, options="-cl-std=CL1.2 -w")])
    assert not meets_limits(target, hop, report)


@pytest.mark.parametrize("target", ["gfx90a", thorough("gfx942"), "pvc"])
def test_the_compiler_takes_every_set_of_options(target):
    found = programs_of(VENDORS[target])
    small = next(program for program in found if program.file == "dslash/arrange.cl")
    sets = {program.options for program in found}
    assert len(sets) > 1
    assert len(compiled(target, [replace(small, options=own) for own in sets])) == len(sets)


@pytest.mark.thorough
@pytest.mark.parametrize("target", VENDORS)
def test_the_forces_compile_with_all_their_candidates(target):
    """No limits hold for them."""
    chosen = [
        program
        for program in programs_of(VENDORS[target])
        if not program["SPLIT_MASK"] and any(f" {k}(" in program.source for k in OTHER_KERNELS)
    ]
    pairs = [
        (p, report) for p, report in compiled(target, chosen) if report.kernel in OTHER_KERNELS
    ]
    print_table(target, pairs, lambda p, r: " ".join([r.kernel, *p.options.split()[2:]]))
    assert {report.kernel for _, report in pairs} == set(OTHER_KERNELS)
