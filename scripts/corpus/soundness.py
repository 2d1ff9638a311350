#!/usr/bin/env python3
"""Launch every safe kernel of a set under Oclgrind, with small buffers and random scalars.

PROGRAM is the `soundness` example. Oclgrind must report no invalid access and no divergent
barrier in a safe launch, and a launch with no fault must give what the unchecked one gives, unless
the unchecked one has a data race or uses uninitialised values. Exit status 0 means that this holds.
A launch that times out is listed for you to read: random scalars can ask for billions of rounds. So is
one that goes wrong only with Oclgrind's optimiser on.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import corpus

UNSOUND = re.compile(r"^(Invalid (read|write|memory|image)|Unaligned|Work-group divergence|Index .* exceeds).*", re.MULTILINE)
# Kernels whose unchecked run is no reference, and why.
INCOMPARABLE = {
    "bilateral_interpolate": "Oclgrind's min of a vector and a scalar is wrong",
    "transform": "Oclgrind's convert_int_rtn is wrong for negative numbers",
    "corrections3": "the spare lane of a float3 is unspecified",
    "corrections3Poisson": "the spare lane of a float3 is unspecified",
    "kernel_edgesobel": "Oclgrind refuses it as written",
}
BAD = ("unsound", "misproved", "different", "crashed")
ZERO_VARIABLES = "-ftrivial-auto-var-init=zero"
TRIAL = re.compile(r"^@ (\w+) (\d+) Checked\n(.*?)^= (\w+) ?([^\n]*)", re.MULTILINE | re.DOTALL)


def oclgrind_library() -> str:
    prefix = Path(shutil.which("oclgrind") or sys.exit("Install Oclgrind first.")).parent.parent
    return str(next(prefix.glob("lib*/oclgrind/liboclgrind-rt-icd.*")))


def run(program: Path, source: corpus.Source, seed: int, **settings: str) -> tuple[str, tuple[str, str] | None]:
    """Return the program's log, and an outcome and detail if it stopped early."""
    environment = {
        **os.environ,
        "OCL_ICD_VENDORS": oclgrind_library(),
        "OCLGRIND_NUM_THREADS": "1",
        "OCLGRIND_MAX_ERRORS": "100000",
        "CL_KERNELS_CACHE": "off",
        **settings,
    }
    command = [str(program), str(seed), source.path, *source.flags]
    try:
        result = subprocess.run(command, env=environment, capture_output=True, timeout=120, check=False)
    except subprocess.TimeoutExpired as error:
        return (error.stderr or b"").decode(errors="replace"), ("timed out", "")
    crash = ("crashed", f"exit status {result.returncode}") if result.returncode else None
    return result.stderr.decode(errors="replace"), crash


def judge(program: Path, source: corpus.Source, seed: int, options: str = "") -> list[tuple[str, str, str]]:
    """Return the kernel, outcome and detail of each trial."""
    log, stopped = run(program, source, seed, OCLGRIND_BUILD_OPTIONS=options)
    excused = set()
    if "\n= different" in log:
        # Checked code zeroes what the original leaves uninitialised, so compare like with like.
        again, _ = run(program, source, seed, OCLGRIND_DATA_RACES="1", OCLGRIND_BUILD_OPTIONS=f"{options} {ZERO_VARIABLES}")
        excused = {t[:2] for t in TRIAL.findall(again) if t[3] == "equal" or "data race" in t[2]}
    trials = []
    for kernel, number, reports, outcome, detail in TRIAL.findall(log):
        if found := UNSOUND.search(reports.partition(" Unchecked\n")[0]):
            outcome, detail = "unsound", found[0]
        elif "FATAL ERROR" in reports:
            outcome = "unsimulated"
        elif outcome == "different" and (kernel, number) in excused:
            outcome = "racy or uninitialised"
        elif outcome == "different" and kernel in INCOMPARABLE:
            outcome, detail = "incomparable", INCOMPARABLE[kernel]
        trials.append((kernel, outcome, detail))
    if stopped:
        launch = re.findall(r"^@ (.*)", "@ start\n" + log, re.MULTILINE)[-1]
        why = INCOMPARABLE.get(launch.split()[0]) if launch.endswith(" Unchecked") else None
        trials.append((launch, "incomparable", why) if why else (launch, *stopped))
    return trials


def judge_twice(program: Path, source: corpus.Source, seed: int) -> list[tuple[str, str, str]]:
    """Oclgrind misreads some of what its optimiser makes, such as two-bit sums. A real failure stays without it."""
    trials = judge(program, source, seed)
    if not any(outcome in BAD for _, outcome, _ in trials):
        return trials
    plain = judge(program, source, seed, "-cl-opt-disable")
    cured = {kernel for kernel, _, _ in plain} - {kernel for kernel, outcome, _ in plain if outcome in (*BAD, "unsimulated")}
    return [
        (kernel, "wrong only if optimised" if outcome in BAD and kernel in cured else outcome, detail)
        for kernel, outcome, detail in trials
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda text: Path(text).resolve())
    parser.add_argument("--set", type=Path, default=corpus.DEFAULT_SET)
    parser.add_argument("--only", default="", help="take the files whose path holds this text")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    sources = [source for source in corpus.load(options.set) if options.only in source.path]
    os.chdir(corpus.CACHE)
    outcomes: Counter[str] = Counter()
    simulated: dict[str, set[tuple[str, str]]] = defaultdict(set)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for source, trials in zip(sources, pool.map(lambda s: judge_twice(options.program, s, options.seed), sources)):
            outcomes.update(outcome for _, outcome, _ in trials)
            for kernel, outcome, detail in dict.fromkeys(trials):
                if outcome in ("equal", "finished", "faulted"):
                    simulated[source.path.partition("/")[0]].add((source.path, kernel))
                else:
                    print(f"{source.path}: {kernel}: {outcome} {detail[:300]}", flush=True)
    print("kernels:", ", ".join(f"{len(kernels)} of {project}" for project, kernels in simulated.items()))
    print("trials:", ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return 1 if any(outcomes[bad] for bad in BAD) else 0


if __name__ == "__main__":
    sys.exit(main())
