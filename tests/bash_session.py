"""A person at an interactive bash, on a terminal of their own."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios

from serving import PATIENCE_S, as_user

PROMPT = "<prompt>"


def take_terminal():
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTSTP, signal.SIGTTIN,
                   signal.SIGTTOU):
        signal.signal(number, signal.SIG_DFL)
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Bash:
    def __init__(self, server, user=None, command=("bash", "--norc", "--noediting", "-i")):
        self.master, slave = pty.openpty()
        self.unread = ""
        shell = server.folder / "plain-bash"
        shell.write_text("#!/bin/bash\nPS1='<inner>' exec bash --norc --noediting\n")
        shell.chmod(0o755)
        env = server.environment | {"PATH": f"{server.folder}:/usr/bin:/bin", "PS1": PROMPT,
                                    "SHELL": str(shell), "HISTFILE": ""}
        self.process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, env=env,
                                        cwd=server.work, start_new_session=True,
                                        preexec_fn=take_terminal, **as_user(user))
        server.clients.append(self.process)
        os.close(slave)

    def type(self, text):
        os.write(self.master, text.encode())

    def expect(self, pattern):
        """Reads on to the end of the next match."""
        while not (found := re.search(pattern, self.unread)):
            assert select.select([self.master], [], [], PATIENCE_S)[0], (pattern, self.unread)
            self.unread += os.read(self.master, 4096).decode(errors="replace")
        self.unread = self.unread[found.end():]
        return found

    def enter(self, line):
        self.expect(PROMPT)
        self.type(line + "\n")

    def ask(self, words):
        """What `echo` makes of them, at the next prompt."""
        self.enter(f'echo "an""swer={words}."')
        return self.expect(r"answer=(.*)\.\r\n")[1]

    def resize(self, rows, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def close(self):
        os.close(self.master)
