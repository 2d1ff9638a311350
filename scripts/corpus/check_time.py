#!/usr/bin/env python3
"""Time `cargo check` of crates that bind kernels, beside `clang -fsyntax-only`.

Each crate has default profiles and its dependencies built. Its Rust is edited before every
run, so the macro runs again. The contenders take turns, and each figure is a median.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import corpus

CHECKOUT = Path(__file__).resolve().parent.parent.parent
WORKSPACE = CHECKOUT / "target/check-time"
WORKLOADS = CHECKOUT / "kernels/benchmarks/workloads"
CLANG = ["clang", "-fsyntax-only", "-w", "-x", "cl", "-cl-std=CL1.2"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run(commands: list[list[str]], folder: Path, environment: dict[str, str] | None = None) -> Cost:
    start, cpu_seconds, peak = time.monotonic(), 0.0, 0
    for command in commands:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | (environment or {}))
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            raise SystemExit(f"{' '.join(command)} failed")
        cpu_seconds += usage.ru_utime + usage.ru_stime
        peak = max(peak, usage.ru_maxrss)
    return Cost(time.monotonic() - start, cpu_seconds, peak / 1024)


def write_workloads(folder: Path, count: int) -> None:
    """Write `count` files of one kernel each, all different, so that no parse can be shared."""
    originals = sorted(WORKLOADS.glob("*.cl"))
    folder.mkdir()
    for index in range(count):
        original = originals[index % len(originals)]
        name = f"{original.stem}_{index}"
        text = original.read_text().replace(f"void {original.stem}(", f"void {name}(")
        (folder / f"{name}.cl").write_text(text)


def write_crate(name: str, write_kernels: Callable[[Path], object] | None) -> None:
    crate = WORKSPACE / name
    shutil.rmtree(crate, ignore_errors=True)
    (crate / "src").mkdir(parents=True)
    runtime = json.dumps(str(CHECKOUT / "runtime"), ensure_ascii=False)
    (crate / "Cargo.toml").write_text(
        f'[package]\nname = "{name}"\nedition = "2024"\n[dependencies]\ncl-kernels = {{ path = {runtime} }}\n'
    )
    attribute = '#[cl_kernels::cl_kernels("kernels/")]\n' if write_kernels else ""
    (crate / "src/main.rs").write_text(f"{attribute}mod kernels {{}}\nmod edited;\nfn main() {{}}\n")
    if write_kernels:
        write_kernels(crate / "kernels")


def check(name: str, from_scratch: bool) -> Cost:
    (WORKSPACE / name / "src/edited.rs").write_text(f"const _: u128 = {time.time_ns()};\n")
    if from_scratch:
        for state in WORKSPACE.glob(f"target/debug/incremental/{name}-*"):
            shutil.rmtree(state)
    command = ["cargo", "check", "--quiet", "--package", name]
    return run([command], WORKSPACE, {"CARGO_TARGET_DIR": str(WORKSPACE / "target")})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--kernels", type=int, nargs="+", default=[20, 200], help="the sizes of the made-up crates")
    options = parser.parse_args()

    darktable = [source.path for source in corpus.load() if source.path.startswith("darktable/")]
    crates: dict[str, Callable[[Path], object] | None] = {
        "empty": None,
        **{f"kernels_{count}": partial(write_workloads, count=count) for count in options.kernels},
        "darktable": lambda folder: shutil.copytree(corpus.CACHE / "darktable", folder),
    }
    for name, write_kernels in crates.items():
        write_crate(name, write_kernels)
    (WORKSPACE / "Cargo.toml").write_text(f'[workspace]\nresolver = "3"\nmembers = {json.dumps(list(crates))}\n')
    shutil.copyfile(CHECKOUT / "Cargo.lock", WORKSPACE / "Cargo.lock")
    check("empty", from_scratch=True)

    samples: dict[tuple[str, str], list[Cost]] = {}
    for _ in range(options.rounds):
        clang = run([[*CLANG, path] for path in darktable], corpus.CACHE)
        samples.setdefault(("darktable", "clang"), []).append(clang)
        for name in crates:
            for when in ("first check", "after an edit"):
                samples.setdefault((name, when), []).append(check(name, from_scratch=when == "first check"))
    report(samples, options.kernels)


def report(samples: dict[tuple[str, str], list[Cost]], counts: list[int]) -> None:
    seconds = {key: statistics.median(cost.seconds for cost in costs) for key, costs in samples.items()}
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Crate | Run | Seconds | CPU seconds | Peak MiB |\n|---|---|---|---|---|")
    for (name, when), costs in samples.items():
        cpu_seconds = statistics.median(cost.cpu_seconds for cost in costs)
        peak = max(cost.peak_megabytes for cost in costs)
        print(f"| {name} | {when} | {seconds[name, when]:.2f} | {cpu_seconds:.2f} | {peak:.0f} |")
    for when in ("first check", "after an edit"):
        against_clang = seconds["darktable", when] / seconds["darktable", "clang"]
        print(f"\n{when}: darktable takes {against_clang:.2f}x clang")
        for count in counts:
            added = seconds[f"kernels_{count}", when] - seconds["empty", when]
            print(f"{when}: {count} kernels add {added:.2f} s")


if __name__ == "__main__":
    main()
