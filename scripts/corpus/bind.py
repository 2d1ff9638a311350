#!/usr/bin/env python3
"""Bind every file of a set through the macro, and build what it embeds on the device.

A scratch crate holds one attribute for each file. It must pass `cargo check`. Then each program
(as written, and with checks) must build wherever the driver builds the original file.
Exit status 0 means that all of this holds.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import corpus
import oracle

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent.parent
CRATE = CHECKOUT / "target/corpus"


def rust_strings(texts: tuple[str, ...]) -> str:
    return json.dumps(texts, ensure_ascii=False)


def bindings(sources: list[corpus.Source]) -> str:
    """Return the Rust that binds each file, and a table of its kernels' `build` methods."""
    modules, cases = [], []
    for index, source in enumerate(sources):
        names = [kernel.name for kernel in oracle.describe(Path(source.path), source.flags)]
        if not names:
            continue
        flags = rust_strings(source.flags)
        modules.append(f'#[cl_kernels::cl_kernels("{source.path}", flags = {flags})]\nmod file_{index} {{}}')
        kernels = ", ".join(f"file_{index}::{upper_camel_case(name)}" for name in names)
        cases.append(f'    case!("{source.path}", {flags}, [{kernels}]),')
    return "\n".join([*modules, "const CASES: &[Case] = &[", *cases, "];\n"])


def upper_camel_case(name: str) -> str:
    """Spell a kernel's name as docs/types-and-names.md says that the macro does."""
    name = re.sub(r"([a-z][0-9]*)([A-Z])", r"\1_\2", name)
    name = re.sub(r"([A-Z][0-9]*)([A-Z][a-z])", r"\1_\2", name)
    return "".join(word.capitalize() for word in name.split("_"))


def write_crate(sources: list[corpus.Source]) -> None:
    (CRATE / "src").mkdir(parents=True, exist_ok=True)
    for project in corpus.CACHE.iterdir():
        if not (CRATE / project.name).exists():
            (CRATE / project.name).symlink_to(project)
    runtime = json.dumps(str(CHECKOUT / "runtime"), ensure_ascii=False)
    (CRATE / "Cargo.toml").write_text(
        '[package]\nname = "corpus"\nedition = "2024"\n[workspace]\n'
        f'[dependencies]\ncl-kernels = {{ path = {runtime} }}\nopencl3 = "0.12"\n'
        "[profile.dev]\ndebug = false\nincremental = false\n"
    )
    shutil.copyfile(CHECKOUT / "Cargo.lock", CRATE / "Cargo.lock")
    shutil.copyfile(HERE / "build_on_device.rs", CRATE / "src/main.rs")
    (CRATE / "src/bindings.rs").write_text(bindings(sources))


def cargo(*arguments: str) -> int:
    return subprocess.run(["cargo", *arguments], cwd=CRATE, check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", type=Path, default=corpus.DEFAULT_SET)
    parser.add_argument("--only", default="", help="take the files whose path holds this text")
    parser.add_argument("--no-device", action="store_true", help="stop after `cargo check`")
    options = parser.parse_args()
    sources = [source for source in corpus.load(options.set) if options.only in source.path]
    os.chdir(corpus.CACHE)
    write_crate(sources)
    start = time.monotonic()
    status = cargo("check", "--message-format=short")
    print(f"cargo check {'failed' if status else 'passed'} in {time.monotonic() - start:.1f} s", flush=True)
    return status if status or options.no_device else cargo("run", "--quiet")


if __name__ == "__main__":
    sys.exit(main())
