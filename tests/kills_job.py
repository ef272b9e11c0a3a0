"""The job of test_kills_server.py: locks its GPUs, and says in a journal what befalls it."""

import fcntl
import os
import signal
import sys
import time

name, work_s, stop_s, status = sys.argv[1:]
journal = os.open("journal", os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def note(what):
    run = " ".join(os.environ[f"GPUAAS_{key}"] for key in ("JOB_ID", "REPLICA", "RESTART_COUNT"))
    os.write(journal, f"{what} {name} {run} {time.time()}\n".encode())


signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
note("began")
lock = fcntl.LOCK_SH if float(os.environ["GPUAAS_GPUS"]) < 1 else fcntl.LOCK_EX
for gpu in os.environ["GPUAAS_GPU_UUIDS"].split(","):
    try:
        fcntl.flock(os.open(f"lock-{gpu}", os.O_RDONLY | os.O_CREAT), lock | fcntl.LOCK_NB)
    except BlockingIOError:
        note("clashed")

end = time.monotonic() + float(work_s)
while (left_s := end - time.monotonic()) > 0 and not os.path.exists("finish"):
    if signal.sigtimedwait([signal.SIGTERM], min(left_s, 0.2)):
        time.sleep(float(stop_s))
        note("stopped")
        sys.exit(128 + signal.SIGTERM)
note("finished")
sys.exit(int(status))
