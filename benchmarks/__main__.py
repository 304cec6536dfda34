"""`make bench`, or `make bench ARGS="parked --scale 0.1"`."""

import argparse
import asyncio
import gc
import json
import sys
from dataclasses import asdict

from benchmarks.compare import compare
from benchmarks.large import history, parked, timeouts
from benchmarks.load import burst, postgres, rounds
from benchmarks.paths import paths
from benchmarks.report import OUTPUT, Failed, Options

BENCHMARKS = {each.__name__: each for each in (compare, parked, timeouts, rounds, burst, history, postgres, paths)}


def main() -> None:
    listing = "\n".join(f"  {name:<10}{each.__doc__}" for name, each in BENCHMARKS.items())
    parser = argparse.ArgumentParser(
        "python -m benchmarks", epilog=f"benchmarks:\n{listing}", formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("name", nargs="?", default="compare", choices=[*BENCHMARKS, "all"])
    parser.add_argument("--scale", type=float, default=Options.scale, help="a multiple of the full size")
    parser.add_argument("--repeats", type=int, default=Options.repeats, help="how many trials make each median")
    parser.add_argument("--profile", action="store_true", help="profile the bot's process, in one trial")
    parser.add_argument("--bots", nargs="+", default=Options.bots, choices=Options.bots, help="whom to compare")
    given = parser.parse_args()
    if not given.scale > 0 or given.repeats < 1:
        parser.error("--scale and --repeats must be above 0")
    options = Options(given.scale, 1 if given.profile else given.repeats, given.profile, tuple(given.bots))
    # A full collection in the stand-ins would be counted as the bot's delay.
    gc.freeze()
    gc.set_threshold(50_000, 10, 1000)
    for name in BENCHMARKS if given.name == "all" else [given.name]:
        size = "" if options.scale == 1 else f" At {options.scale:g} times that size."
        print(f"\n{name}: {BENCHMARKS[name].__doc__}{size}", flush=True)
        try:
            figures = asyncio.run(BENCHMARKS[name](options))
        except Failed as failure:
            sys.exit(f"{name} failed: {failure}")
        print(*figures, sep="\n")
        saved = {"options": asdict(options), "figures": [asdict(figure) for figure in figures]}
        (OUTPUT / f"{name}.json").write_text(json.dumps(saved, indent=1))


if __name__ == "__main__":
    main()
