#!/usr/bin/env python3
"""Compare the sanitizer with Oclgrind's race detector, which runs each kernel as written.

PROGRAM is the `sanitizer-trials` example, and the sanitizer runs on the default driver. Every disagreement
is printed for you to read. Exit status 0 means that the sanitizer found at least 95% of Oclgrind's racy
launches and no race that Oclgrind did not, or, for `speed`, that it was at least 10 times as fast.
Generated kernels are also judged against all their pairs of accesses, and that verdict is the one that counts.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "corpus"))
import corpus
from soundness import UNSOUND, oclgrind_library

TRIAL = re.compile(r"^@ ([^\n]*)\n(.*?)^= ([^\n]*)", re.MULTILINE | re.DOTALL)
GUARDED = re.compile(r"but `\w+` has \d|must be aligned|null|only part of a")
NO_BARRIERS = "-Dbarrier(flags)="
SEEDS_IN_A_BATCH = 20


def run(program: Path, arguments: list[str], on_oclgrind: bool, timeout: int) -> str:
    """Return all that the program printed, even if it stopped early."""
    simulator = {"OCL_ICD_VENDORS": oclgrind_library(), "OCLGRIND_DATA_RACES": "1", "OCLGRIND_MAX_ERRORS": "1000000"}
    environment = {**os.environ, "CL_KERNELS_CACHE": "off", **(simulator if on_oclgrind else {})}
    command = [str(program), *["--as-written"] * on_oclgrind, *arguments]
    try:
        output = subprocess.run(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=timeout, check=False
        ).stdout
    except subprocess.TimeoutExpired as error:
        output = error.output or b""
    return output.decode(errors="replace")


def classify(verdict: str, log: str | None) -> str:
    """Compare the sanitizer's verdict on a launch with what Oclgrind printed during it."""
    if verdict.startswith("wrong"):
        return "wrong"
    if GUARDED.search(verdict):
        return "out of bounds"
    if log is None or "FATAL ERROR" in log or UNSOUND.search(log):
        return "unsimulated"
    if "data race" in verdict:
        return "race for both" if "data race" in log else "race for the sanitizer only"
    if verdict == "clean" or "nothing has set" in verdict:
        no_race = "clean for both" if verdict == "clean" else "unset read"
        return "race for Oclgrind only" if "data race" in log else no_race
    return "another finding or error"


def compare(program: Path, arguments: list[str], timeout: int) -> list[tuple[str, str, str]]:
    """Return the name, outcome and detail of each launch."""
    ours, theirs = (run(program, arguments, on_oclgrind, timeout) for on_oclgrind in (False, True))
    logs = {name: log for name, log, verdict in TRIAL.findall(theirs) if verdict == "clean"}
    launches = []
    for name, _, verdict in TRIAL.findall(ours):
        outcome = classify(verdict, logs.get(name))
        detail = " ".join(logs[name].split())[:900] if outcome == "race for Oclgrind only" else verdict[:400]
        launches.append((name, outcome, detail))
    unfinished = re.findall(r"^@ (.*)", ours, re.MULTILINE)[len(launches) :]
    return launches + [(name, "unfinished", ours[-200:].strip()) for name in unfinished]


def compare_all(options: argparse.Namespace, jobs: dict[str, list[str]]) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for label, launches in zip(jobs, pool.map(lambda job: compare(options.program, job, options.timeout), jobs.values())):
            for name, outcome, detail in launches:
                outcomes[outcome] += 1
                if options.verbose or outcome not in ("race for both", "clean for both", "out of bounds"):
                    print(f"{label} {name}: {outcome}: {detail}", flush=True)
    print("launches:", ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return outcomes


def finds_enough(outcomes: Counter[str]) -> bool:
    found, missed = outcomes["race for both"], outcomes["race for Oclgrind only"]
    print(f"The sanitizer found {found} of Oclgrind's {found + missed} racy launches.")
    return found > 0 and found >= 0.95 * (found + missed)


def generated(options: argparse.Namespace) -> bool:
    firsts = range(0, options.count, SEEDS_IN_A_BATCH)
    jobs = {f"from {first}: seed": ["generated", str(first), str(min(first + SEEDS_IN_A_BATCH, options.count))] for first in firsts}
    outcomes = compare_all(options, jobs)
    return finds_enough(outcomes) and not outcomes["wrong"] and not outcomes["unfinished"]


def real(options: argparse.Namespace) -> bool:
    sources = [source for source in corpus.load() if options.only in source.path]
    os.chdir(corpus.CACHE)
    if options.without_barriers:
        sources = [source for source in sources if b"barrier" in Path(source.path).read_bytes()]
    flags = [NO_BARRIERS] * options.without_barriers
    outcomes = compare_all(options, {s.path: ["corpus", str(options.seed), s.path, *s.flags, *flags] for s in sources})
    return finds_enough(outcomes) and not outcomes["race for the sanitizer only"]


def speed(options: argparse.Namespace) -> bool:
    tables = [run(options.program, ["cost", str(options.count)], on_oclgrind, options.timeout) for on_oclgrind in (False, True)]
    print(*tables, sep="\n")
    ours, theirs = ({row[0]: float(row[2]) for row in map(str.split, table.splitlines()[2:])} for table in tables)
    ratios = {name: theirs[name] / ours[name] for name in ours}
    print("Oclgrind's time over the sanitizer's:", ", ".join(f"{name} {ratio:.0f}x" for name, ratio in ratios.items()))
    return min(ratios.values()) >= 10


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda text: Path(text).resolve())
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=int, default=900, help="seconds for each run of the program")
    parser.add_argument("--verbose", action="store_true", help="print the launches that agree too")
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("generated", help="random kernels, of which half have a race")
    command.add_argument("--count", type=int, default=400)
    command.set_defaults(run=generated)
    command = commands.add_parser("corpus", help="real kernels, with random arguments")
    command.add_argument("--only", default="", help="take the files whose path holds this text")
    command.add_argument("--seed", type=int, default=1)
    command.add_argument("--without-barriers", action="store_true", help="take those with barriers, and remove them")
    command.set_defaults(run=real)
    command = commands.add_parser("speed", help="the benchmark's kernels")
    command.add_argument("--count", type=int, default=65536, help="work-items")
    command.set_defaults(run=speed)
    options = parser.parse_args()
    return 0 if options.run(options) else 1


if __name__ == "__main__":
    sys.exit(main())
