"""How long the commands that an author runs most often take, each as a process of its own.

    python -m benchmarks.commands [RUNS]

Bytecode is kept in a temporary folder. The first run finds it empty, and the others full, as after `pip install`.
It exits 1 if a median with bytecode misses its target.
"""

import os
import resource
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from bot.example_config import example_folder

EXAMPLE = ("--config", str(example_folder()))
COMMANDS = {"--help": ((), 0.3), "check --offline": (EXAMPLE, 1.0), "test": (EXAMPLE, None)}


def once(words: list[str], cache: str) -> tuple[float, float]:
    """Seconds by the clock, and of processor time."""
    env = {"PATH": os.environ["PATH"], "PYTHONPYCACHEPREFIX": cache}
    command = [sys.executable, "-c", "from bot.cli.main import app; app()", *words]
    began, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(runs: int) -> int:
    missed = False
    print(f"Medians of {runs}, in seconds, at a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print(f"{'':<16}{'clock':>8}{'CPU':>8}{'target':>8}  with no bytecode, once: clock and CPU")
    for name, (options, target) in COMMANDS.items():
        with TemporaryDirectory() as cache:
            first, *later = (once([*name.split(), *options], cache) for _ in range(runs + 1))
        clock, cpu = map(median, zip(*later, strict=True))
        missed |= target is not None and clock > target
        print(f"{name:<16}{clock:>8.2f}{cpu:>8.2f}{target or '':>8}{first[0]:>8.2f}{first[1]:>8.2f}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 7))
