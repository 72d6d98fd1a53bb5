"""Command lines and input files, as users really type them."""

import random
import re
from pathlib import Path

import pytest

import reference
from harness import LQCD, PROP_CFG, ROOT, RUN_CFG, SIZE, errors, finish, lqcd, only_error, start


def resolve(content, code=0, **options):
    Path("run.cfg").write_bytes(content if isinstance(content, bytes) else content.encode())
    return lqcd("hmc", "run.cfg", "--dry-run", code=code, **options)


def changed(old, new):
    assert RUN_CFG.count(old) == 1
    return RUN_CFG.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kappa", "kapa", r":3: quarks\[0\].kapa: unknown key.* quarks.kappa"),
        ("beta", "Beta", r":2: gauge.Beta: unknown key.* gauge.beta"),
        ("seed = 11;", "seed = 11; beta = 6;", r":4: hmc.beta: unknown key.* gauge.beta"),
        ("seed = 11;", "", r":4: hmc: seed is missing"),
        ("beta = 3.9", 'beta = "3.9"', r":2: gauge.beta: must be a number"),
        ("beta = 3.9", "beta = 1e999", r":2: gauge.beta: must be finite"),
        ("beta = 3.9", "beta = -1", r":2: gauge.beta: must be between"),
        ("beta = 3.9", "beta = 3,9", r":2: syntax error.*decimal comma"),
        ("beta = 3.9", "beta = 3.9; beta = 4", r":2: duplicate setting: beta is given twice"),
        ("kappa = 0.12;", "a = { kappa = 1; }; kappa = 0.1; flavours = 2;", r":3: .*flavours is"),
        ("kappa = 0.12", "kappa = 0.12; overlap = 1", r":3: .*overlap: unknown key; --help lists"),
        ("output", "condensate = {}; output", r":5: condensate: unknown key; --help lists"),
        ("output", "seed = 1; output", r":5: seed: .*only for lqcd invert; .* hmc.seed$"),
        ("output", "solver = { tol = 0.1; }; output", r":5: .*nearest .* solver.tolerance"),
        ("seed = 11", "seed = 0b11", r":4: 0b11: integers must be decimal or hexadecimal"),
        ("beta = 3.9", "beta = 3.9; c1 = 0.1", r":2: gauge.c1: contradicts"),
        ("symanzik", "%s%n", r':2: gauge.action: must be "wilson", .* not "%s%n"'),
        ('"symanzik"', "“symanzik”", r":2: .*plain double quotes"),
        ('"run"', '"run', r":5: this string is never closed"),
        ("steps = 2", "steps = 2.7", r":4: hmc.steps: must be a whole number"),
        ("steps = 2", "steps = 0", r":4: hmc.steps: must be between"),
        (
            "steps = 2",
            'levels = ({steps = 1; terms = ["gauge"];})',
            r':4: .*"light.0" is on no level',
        ),
        (
            "steps = 2",
            'levels = ({steps = 1; terms = ["light"];})',
            r':4: .*terms are "gauge", "light.0"',
        ),
        ("steps = 2", 'levels = ({steps = 1; terms = ["gauge", "gauge"];})', r":4: .*listed twice"),
        (
            "seed",
            'levels = ({steps = 1; terms = ["gauge"];}); seed',
            r":4: hmc.steps: cannot be given",
        ),
        ("seed = 11", "seed = 99999999999999999999", r":4: .*does not fit"),
        ("kappa = 0.12", "kappa = 0", r":3: quarks\[0\].kappa: must be greater than 0"),
        ("4, 6, 4, 8", "4, 6, 4, 8, 2", r":1: lattice.size: needs 4 values"),
        ("4, 6, 4, 8", "4, 6, 5, 8", r":1: lattice.size: all extents must be even"),
        ("4, 6, 4, 8", "4096, 4096, 4096, 4096", r":1: lattice.size: .*limit"),
        ("output", "boundary = [0, 0, 0, 1.0]; output", r":5: .*all numbers a decimal point"),
        (
            "output",
            "solver = { tolerance = 1e-25; }; output",
            r":5: solver.tolerance: must be between",
        ),
        ("output", '@include "other.cfg"\noutput', r":5: @include is not supported"),
        ("output", "x = " + "(" * 100000, r":5: more than 32 nested"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_input_names_file_line_and_cause(old, new, message):
    assert re.search(f"run.cfg{message}", only_error(resolve(changed(old, new), code=2)))


@pytest.mark.parametrize(
    "content",
    [
        RUN_CFG.replace("\n", "\r\n"),
        "\ufeff" + RUN_CFG,
        RUN_CFG.replace("\n", "\r"),
        RUN_CFG + "# Schrödinger's β, without a last line end",
        "# Schrödinger\n".encode("latin-1") + RUN_CFG.encode(),
        changed("symanzik", "Symanzik"),
        changed("trajectories = 6", "trajectories = 0.6e1"),
        changed("seed = 11", "seed = 011"),
        changed("seed = 11", "seed = 11L"),
    ],
    ids=range(9),
)
def test_variants_mean_the_same_as_the_clean_file(content):
    assert resolve(content).stdout == resolve(RUN_CFG).stdout


def test_numbers_keep_their_value():
    out = resolve(changed("seed = 11", "seed = 20261225160000").replace("3.9", "6")).stdout
    assert "seed = 20261225160000L;" in out
    assert "beta = 6.0;" in out


def test_files_that_are_no_input_are_refused():
    assert "UTF-16" in only_error(resolve(RUN_CFG.encode("utf-16"), code=2))
    assert "carriage return" in only_error(resolve(f"# a\n{RUN_CFG}".replace("\n", "\r"), code=2))
    assert "larger than the limit" in only_error(lqcd("hmc", "/dev/zero", code=2))
    assert "absent.cfg: cannot read" in only_error(lqcd("hmc", "absent.cfg", code=2, ranks=2))


def test_mangled_inputs_are_accepted_or_refused_but_never_crash():
    chance = random.Random(1)
    pieces = re.findall(r'"[^"]*"|[\w.]+|\S', RUN_CFG)
    for _ in range(40):
        mangled = list(pieces)
        mangled[chance.randrange(len(pieces))] = chance.choice([*pieces, "()", "[]", "{}", "true"])
        Path("run.cfg").write_text(" ".join(mangled))
        result = finish(start(LQCD, "hmc", "run.cfg", "--dry-run"))
        assert (result.returncode, len(errors(result))) in [(0, 0), (2, 1)], mangled


def test_overrides():
    settings = {
        "quarks[0].kappa": 0.1,
        "hmc.start": "cold",
        "output.directory": "2026",
        "device.type": "gpu",
    }
    out = resolve(RUN_CFG, settings=settings).stdout
    for words in ("kappa = 0.1;", 'start = "cold";', 'directory = "2026";', 'type = "gpu";'):
        assert words in out
    assert resolve(out).stdout == out
    assert not Path("2026").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "no command"),
        (["hcm"], 'unknown command "hcm"'),
        (["hmc"], "no input file"),
        (["hmc", "run.cfg", "stray"], 'unexpected argument "stray"'),
        (["hmc", "run.cfg", "--json"], "unknown option --json"),
        (["hmc", "run.cfg", "-x"], "unknown option -x"),
        (["hmc", "run.cfg", "--set"], "--set needs a value"),
        (["hmc", "run.cfg", "--set", "hmc.steps"], "expected key=value"),
        (["hmc", "run.cfg", "--set", "hmc.stesp=3"], "--set hmc.stesp=3: hmc.stesp: unknown key"),
        (["hmc", "run.cfg", "--set", "quarks[1].kappa=0.1"], "no such key"),
        (["invert", "run.cfg"], "run.cfg:2: gauge.action: unknown key"),
        (["invert", "prop.cfg", "--part", "0/4"], "with I from 1 to N"),
        (["invert", "prop.cfg", "--part", "5/4"], "with I from 1 to N"),
        (["hmc", "run.cfg", "--ranks", "2"], "--ranks is for --dry-run"),
        (["hmc", "run.cfg", "--dry-run", "--ranks", "1e99"], "--ranks needs a number"),
        (["info"], "no file was given"),
        (["info", "a", "--extents", "4,4,4"], "four numbers"),
        (["convert", "a"], "no pair of files"),
        (["convert", "a", "b.h5", "c"], 'unexpected argument "c"'),
        (["convert", "a", "b", "--format=grid"], "--format must be"),
    ],
)
def test_a_bad_command_line_is_refused(arguments, words):
    assert words in only_error(lqcd(*arguments, code=2))


def test_the_grid_with_the_least_surface_is_chosen():
    out = resolve(RUN_CFG, settings={"lattice.size": [8, 32, 8, 8]}, ranks=4).stdout
    assert "process grid [1, 4, 1, 1]" in out


def test_a_grid_that_does_not_divide_is_refused_with_one_that_does():
    result = resolve(RUN_CFG, settings={"lattice.grid": [1, 2, 1, 1]}, code=2, ranks=2)
    assert "use the grid [1, 1, 1, 2]" in only_error(result)


def examples():
    yield from ((path.name, path.read_text()) for path in sorted(ROOT.glob("configs/*.cfg")))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for number, block in enumerate(re.findall(r"```cfg\n(.*?)```", page.read_text(), re.S)):
            yield f"{page.name}-{number}", block


@pytest.mark.parametrize("name", dict(examples()))
def test_every_example_is_valid(name):
    content = dict(examples())[name]
    Path("example.cfg").write_text(content)
    if re.search(r"^configurations", content, re.M):
        for number in (1, 2):
            reference.write_hdf5(f"conf.{number}.h5", reference.random_links([4, 4, 4, 32], 1))
        files = ["conf.1.h5", "conf.2.h5"]
        if '"sea"' in content:
            files = [ROOT / "tests/formats/1/run/conf.000002.h5"]
        inverts = re.search(r"^quarks", content, re.M) and not re.search(
            "reweighting|eigenvalues|index", content
        )
        if "reweighting" in content:
            Path("run.cfg").write_text(RUN_CFG.replace("0.12;", "0.12; regulator = 0.1;"))
            lqcd("hmc", "run.cfg", settings={"hmc.trajectories": 2})
            files = ["run/conf.000002.h5"]
        command = "invert" if inverts else "measure"
        lqcd(command, "example.cfg", "--dry-run", settings={"configurations": files})
    else:
        command = "heatbath" if re.search(r"^heatbath", content, re.M) else "hmc"
        lqcd(command, "example.cfg", "--dry-run")


@pytest.mark.parametrize("command", ["hmc", "heatbath", "invert", "measure", "bench"])
def test_every_key_is_in_the_docs(command):
    keys = re.findall(r"^  (\S+)", lqcd(command, "--help").stdout.split("Keys:")[1], re.M)
    manual = (ROOT / "docs/input.md").read_text()
    assert len(keys) > 5
    keys = [re.sub(r"^(reweighting|quark_loops)\.(?=solver|multigrid)", "", key) for key in keys]
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_invert_checks_its_input_too():
    Path("prop.cfg").write_text(PROP_CFG.replace("1e-12", "0"))
    assert "prop.cfg:4: solver.tolerance" in only_error(lqcd("invert", "prop.cfg", code=2))


def test_a_key_of_another_command_is_called_that():
    result = lqcd("invert", "prop.cfg", settings={"quarks[0].flavours": 2}, code=2)
    assert only_error(result).endswith(
        "flavours: unknown key; it is only for lqcd hmc and lqcd measure"
    )


@pytest.mark.parametrize(
    ("written", "value"), [("0100", 100), ("-007", -7), ("0xDEADBEEF", 0xDEADBEEF), ("0X10L", 16)]
)
def test_integers_do_not_depend_on_the_version_of_libconfig(written, value):
    assert f"seed = {value}L;" in resolve(changed("seed = 11", f"seed = {written}")).stdout


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"boundary": [1, 1, 1, -1]}, "antiperiodic in all four"),
        ({"output.directory": "$SCRATCH/run"}, "$ is taken as it stands"),
        ({"solver.chronology": 3}, "reversible only as far as"),
        ({"solver.method": "multigrid", "solver.force_tolerance": 1e-6}, "reversible only"),
        ({"solver.method": "multigrid", "solver.force_tolerance": 1e-9}, None),
        ({"boundary": [0, 1, 0, -1], "solver.force_tolerance": 1e-6}, None),
    ],
)
def test_what_may_not_be_meant_gets_a_notice(settings, words):
    notices = resolve(RUN_CFG, settings=settings).stderr.splitlines()
    assert [words in line for line in notices] == [True] * bool(words)


def test_a_tilde_is_the_home_directory_in_every_path():
    home = {"environment": {"HOME": str(Path("home").resolve())}}
    Path("home").mkdir()
    reference.write_hdf5("home/conf.1.h5", reference.random_links(SIZE, 1))
    run = {"hmc.start": "~/conf.1.h5", "output.directory": "~/run"}
    assert f'directory = "{Path.cwd()}/home/run"' in resolve(RUN_CFG, settings=run, **home).stdout
    job = {"configurations": ["~/conf.*"], "sources": '({ type = "file"; file = "~/s.h5"; })'}
    result = lqcd("invert", "prop.cfg", "--dry-run", settings=job, code=4, **home)
    assert f"{Path.cwd()}/home/s.h5: cannot read" in only_error(result)
    Path("~/run").mkdir(parents=True)
    result = resolve(RUN_CFG, settings=run, **home)
    assert 'directory = "~/run"' in result.stdout and "under this very name" in result.stderr


def test_the_help_of_a_run_offers_only_its_own_sources():
    assert not re.search('gaussian|"file"|\\.file', lqcd("hmc", "--help").stdout)
    assert '"gaussian", "wall", "z2", "z4", "file" or "momentum"' in lqcd("invert", "--help").stdout


@pytest.mark.parametrize("arguments", [["hmc", "run.cfg", "--dry-run"], ["--help"]])
def test_output_that_is_lost_is_a_failure(arguments):
    with Path("/dev/full").open("w") as full:
        assert "standard output" in only_error(lqcd(*arguments, stdout=full, code=4))
