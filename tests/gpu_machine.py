"""A service on the stand-in for NVML, whose cards the test changes as it runs."""

from serving import wait_for


class GpuMachine:
    def __init__(self, server, build):
        self.server = server
        self.cards = server.folder / "cards"
        self.env = {"LD_LIBRARY_PATH": str(build / "tests/standins"),
                    "NVML_STANDIN_FILE": str(self.cards), "GPUAAS_PROBE_INTERVAL": "0.1"}

    def tell_driver(self, text):
        new = self.cards.with_suffix(".new")
        new.write_text(text)
        new.replace(self.cards)

    def load(self, *quirks):
        """One card for each; None leaves its place on the bus empty."""
        self.tell_driver(";".join(f"H100,81559,0:{bus},{quirk}"
                                  for bus, quirk in enumerate(quirks) if quirk is not None))

    def start(self, policy, *quirks, **env):
        self.load(*quirks)
        return self.server.start(policy, gpus=None, env=self.env | env)

    def gpus(self, key):
        return [gpu[key] for gpu in self.server.get("/status")["gpus"]]

    def until_gpus(self, key, *expected):
        """Until it is set for just these."""
        wait_for(lambda: [i for i, value in enumerate(self.gpus(key)) if value] == list(expected),
                 f"'{key}' on GPUs {expected}")

    def let_reports_pass(self, count=5):
        """Shown by the load of the first card, which is changed and kept too low to matter."""
        first, _, rest = self.cards.read_text().partition(";")
        for load in range(1, count + 1):
            self.tell_driver(f"{first},load={load};{rest}")
            wait_for(lambda load=load: self.gpus("utilisation")[0] == load, "a report")
        self.tell_driver(f"{first};{rest}")

    def place(self, job):
        return self.server.wait_state(job, "running")["placement"][0]["gpus"]

    def warnings(self):
        return "\n".join(self.server.get("/status")["warnings"])

    def audit(self, kind):
        return self.server.get(f"/audit?kind={kind}")["records"]

    def metrics(self):
        return self.server.request("GET", "/metrics")[1].decode().splitlines()
