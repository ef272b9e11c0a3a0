category: User experience
kind: non-functional
summary: The service is for people whose job is something else.
requirements:
  - number: USE-01
    title: Errors name the cause and the fix
    keyword: SHOULD
    requirement: >-
      The service SHOULD answer a mistaken request with a message that says what is wrong and how to
      correct it.
    meaning: Users can put their own mistakes right.
    rationale: Each obscure error becomes a question for the administrator.
    acceptance: >-
      Make 3 mistakes: a misspelt team, a misspelt priority and a negative number of GPUs. Each
      message names the faulty value, and a valid one or the valid form.

  - number: USE-02
    title: Everything can be scripted
    keyword: MUST
    requirement: >-
      The service MUST let a program submit, inspect and cancel jobs through a machine-readable
      interface.
    meaning: Scripts and pipelines don't have to read text that was meant for people.
    rationale: Most jobs are submitted by other software.
    acceptance: >-
      A script submits 1 job, reads its state as structured data, cancels it and reads the new
      state, with no person involved.

  - number: USE-03
    title: A small case stays small
    keyword: SHOULD
    requirement: >-
      The service SHOULD need no more than 20 lines of configuration for two teams that own GPUs and
      borrow from each other.
    meaning: The simplest useful setup fits on one screen.
    rationale: Many GPU services are run in someone's spare time.
    acceptance: >-
      On a fresh installation, write at most 20 lines of configuration or commands. The criteria of
      OWN-01, OWN-02 and OPP-01 then pass.
