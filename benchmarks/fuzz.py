"""Run the fuzz tests with successive seeds, for a bounded time and under a memory limit.

    python -m benchmarks.fuzz [--minutes 10] [--gigabytes 2] [--first-seed 1]

To reproduce a failure: FUZZ_SEED=N pytest -m fuzz. The limit needs Linux, and applies to each process.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from itertools import count

from tests.support.browser import ROOT

ROUND_TIMEOUT_SECONDS = 600  # a round that takes longer has hung


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10, help="after which no new seed is started")
    parser.add_argument("--gigabytes", type=float, default=2)
    parser.add_argument("--first-seed", type=int, default=1)
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (int(arguments.gigabytes * 1e9),) * 2)
    deadline, failed_seeds = time.monotonic() + 60 * arguments.minutes, []
    for seed in count(arguments.first_seed):
        command = [sys.executable, "-m", "pytest", "-m", "fuzz", "-q", "--tb=short"]
        environment = os.environ | {"FUZZ_SEED": str(seed)}
        result = subprocess.run(
            command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=ROUND_TIMEOUT_SECONDS
        )
        output = result.stdout + result.stderr if result.returncode else result.stdout.splitlines()[-1]
        print(f"seed {seed}: {output}", flush=True)
        if result.returncode:
            failed_seeds.append(seed)
        if time.monotonic() > deadline:
            break
    sys.exit(f"Failed with the seeds {failed_seeds}." if failed_seeds else 0)


if __name__ == "__main__":
    main()
