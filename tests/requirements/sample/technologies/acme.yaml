technology: Acme
version: "1.10"
basis: Model-labelled, and made up for the tests.
ratings:
  OWN-01: {status: supported, source: quota.md}
  OWN-02: {status: partial, note: Only within a queue., source: preemption.md}
  OWN-03: {status: not-supported, note: No calendar., source: faq.md}
  SEC-02: {status: supported, source: access.md}
