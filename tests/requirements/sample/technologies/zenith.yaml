technology: Zenith Scheduler
version: "2"
basis: Made up too.
ratings:
  OWN-01: {status: not-supported, note: No shares., source: design.md}
  OWN-02: {status: supported, source: design.md}
  SEC-01: {status: supported, source: design.md}
