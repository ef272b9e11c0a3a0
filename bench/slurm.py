"""A disposable Slurm of one node with 8 fake GPUs, tuned for speed. It was run with 22.05."""

import ctypes
import os
import shutil
import socket
import stat
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .figures import Unavailable
from .processes import running, wait_until

GPUS = 8
CLONE_NEWNET = 0x40000000

# The High Throughput guide's settings, with its two delays set to 0, since they idle a small node.
SCHEDULER_PARAMETERS = ",".join([
    "bf_continue", "bf_interval=300", "bf_min_age_reserve=10800", "bf_resolution=600",
    "bf_yield_interval=1000000", "partition_job_depth=500", "sched_max_job_start=200",
    "batch_sched_delay=0", "sched_min_interval=0"])

CONFIGURATION = """\
ClusterName=bench
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort=24000-24003
SlurmdPort=24004
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ReturnToService=2

# No cgroups, no accounting and little logging.
ProctrackType=proctrack/pgid
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
JobCompType=jobcomp/none
SlurmctldDebug=error
SlurmdDebug=error
MaxJobCount=100000
MessageTimeout=30
MinJobAge=10
SchedulerParameters={scheduler}
PriorityType=priority/basic

# The node's line is believed, so that only GPUs limit jobs.
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=64 RealMemory=512000 Gres=gpu:{gpus}

PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
JobRequeue=1
PartitionName=borrower Nodes=ALL PriorityTier=1 Default=YES
PartitionName=owner Nodes=ALL PriorityTier=2 PreemptMode=OFF
"""


def program(name: str) -> str:
    """Debian's packages give the daemons a suffix, and link to them only when installed."""
    path = os.environ["PATH"] + ":/usr/sbin"
    found = shutil.which(name, path=path) or shutil.which(f"{name}-wlm", path=path)
    if not found:
        raise Unavailable(f"there is no {name}; run scripts/install-packages bench")
    return found


@contextmanager
def private_network() -> Iterator[None]:
    """Slurm listens on every address, so this process moves to where there is only loopback.

    What it starts is then there already, and no client pays for getting in.
    """
    if os.geteuid() != 0:
        raise Unavailable("Slurm's daemons need root")
    ip = program("ip")
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/self/ns/net") as home:
        if libc.unshare(CLONE_NEWNET) != 0:
            raise Unavailable(f"cannot make a network namespace: {os.strerror(ctypes.get_errno())}")
        try:
            subprocess.run([ip, "link", "set", "lo", "up"], check=True)
            # Slurm resolves with AI_ADDRCONFIG, which needs an address other than 127.0.0.1.
            subprocess.run([ip, "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
            yield
        finally:
            if libc.setns(home.fileno(), CLONE_NEWNET) != 0:
                raise OSError(ctypes.get_errno(), "cannot leave the network namespace")


class Slurm:
    def __init__(self, folder: Path) -> None:
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}
        self.sbatch = program("sbatch")

    def ask(self, name: str, *arguments: str) -> str:
        return subprocess.run([program(name), *arguments], env=self.env, check=True, text=True,
                              stdout=subprocess.PIPE).stdout

    def submit_command(self, team: str, gpus: int) -> list[str]:
        return [self.sbatch, "--parsable", f"--partition={team}", f"--gres=gpu:{gpus}"]

    def cancel(self, job: str) -> None:
        self.ask("scancel", job)

    def is_idle(self) -> bool:
        return not self.ask("squeue", "--noheader")


def configure(folder: Path) -> None:
    for name in ("state", "spool"):
        (folder / name).mkdir(parents=True)
    (folder / "slurm.conf").write_text(CONFIGURATION.format(
        folder=folder, host=socket.gethostname().partition(".")[0], gpus=GPUS,
        scheduler=SCHEDULER_PARAMETERS))
    # The GPUs' files only have to exist, and are copies of the null device.
    for gpu in range(GPUS):
        os.mknod(folder / f"gpu{gpu}", stat.S_IFCHR | 0o666, os.stat(os.devnull).st_rdev)
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-{GPUS - 1}]\n")
    # slurmd loads a cgroup plugin even when nothing uses it, and that for v2 needs systemd.
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")


@contextmanager
def running_slurm(folder: Path) -> Iterator[Slurm]:
    """Only for use within private_network(). Everyone must be able to reach the folder."""
    slurm = Slurm(folder)
    configure(folder)
    subprocess.run([program("mungekey"), "--create", f"--keyfile={folder}/munge.key"], check=True)

    def link(name: str) -> str:
        """Slurm's library goes by a program's name to tell which daemon it is in."""
        (folder / name).symlink_to(program(name))
        return str(folder / name)

    with ExitStack() as daemons:
        def start(name: str, *arguments: str) -> None:
            daemons.enter_context(running([link(name), *arguments], folder / "log", slurm.env))

        start("munged", "--foreground", "--num-threads=10", f"--socket={folder}/munge.sock",
              *(f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")))
        try:
            wait_until((folder / "munge.pid").exists, "munged", 10)
            start("slurmctld", "-D")
            start("slurmd", "-D", "-d", link("slurmstepd"))
            wait_until(lambda: slurm.ask("sinfo", "-h", "-o", "%t") == "idle\n", "the node", 30)
        except (TimeoutError, subprocess.CalledProcessError) as error:
            raise Unavailable(f"Slurm did not start:\n{(folder / 'log').read_text()}") from error
        try:
            yield slurm
        finally:
            slurm.ask("scancel", "--user=root")
            wait_until(slurm.is_idle, "Slurm's jobs to end")
