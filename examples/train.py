#!/usr/bin/env python3
"""A training loop that saves when it is given notice, and resumes when it runs again.

    gpuaas submit --signal USR1 -- python3 train.py --steps 600
"""

import argparse
import json
import os
import signal
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass
class State:
    step: int = 0
    weight: float = 0.0


def train_step(state: State, seconds: float) -> None:
    """Stands for real work: one step of gradient descent on (weight - 3)²."""
    time.sleep(seconds)
    state.weight -= 0.01 * 2 * (state.weight - 3)
    state.step += 1


def save(state: State, path: Path) -> None:
    # A kill in the middle leaves the last good file in place.
    draft = path.with_name(path.name + ".new")
    with draft.open("w") as file:
        json.dump(asdict(state), file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    if mark := os.environ.get("GPUAAS_CHECKPOINT_FILE"):
        os.utime(mark)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--state", type=Path, default=Path("state.json"))
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--save-every", type=int, default=100, metavar="STEPS")
    parser.add_argument("--step-seconds", type=float, default=0.1)
    options = parser.parse_args()

    # The handler only takes note, so a step is never saved half done.
    notices: list[int] = []
    for number in (signal.SIGTERM, signal.SIGUSR1):
        signal.signal(number, lambda received, _: notices.append(received))

    state = State(**json.loads(options.state.read_text())) if options.state.exists() else State()
    restarts = os.environ.get("GPUAAS_RESTART_COUNT", "0")
    print(f"starting at step {state.step}, after {restarts} restarts", flush=True)
    while state.step < options.steps and not notices:
        train_step(state, options.step_seconds)
        if state.step % options.save_every == 0:
            save(state, options.state)
    save(state, options.state)

    if state.step < options.steps:
        print(f"given notice; saved at step {state.step}")
        return 128 + notices[0]
    print(f"done after {state.step} steps: weight {state.weight}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
