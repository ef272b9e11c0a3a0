openapi: 3.1.0
info:
  title: gpuaas
  version: "1"
  summary: Teams own GPUs, borrow what is idle, and get theirs back.
  description: >-
    A change is durable before it is answered. Times are seconds since 1970, and spans are seconds.
    Each caller is shown their own teams' jobs, and of other teams names and totals. The schemas list
    every field that this version gives; a later one may add more. An operation with `x-backends`
    exists only there. A query parameter that an operation doesn't list is refused with 400, except by
    /healthz, /readyz, /metrics, and /api/v1/session and the paths beneath it.
servers:
  - url: http://localhost
    description: The service's Unix socket, or the address that it was given with --listen
security:
  - {}
  - token: []
  - ticket: []

paths:
  /healthz:
    get:
      operationId: checkLiveness
      summary: Whether the service is alive
      security: []
      responses:
        "200":
          description: Alive
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /readyz:
    get:
      operationId: checkReadiness
      summary: Whether it answers calls
      description: On Kubernetes it does once it holds its Lease and has read the cluster.
      security: []
      responses:
        "200":
          description: Ready
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Totals for Prometheus
      security: []
      responses:
        "200":
          description: In Prometheus' text format
          content:
            text/plain: {}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1:
    get:
      operationId: listRoutes
      summary: The routes that this backend has
      responses:
        "200":
          description: The routes
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Route"}}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/openapi.yaml:
    get:
      operationId: getDescription
      summary: This document
      security: []
      responses:
        "200":
          description: The description
          content:
            application/yaml: {}
        "400": {$ref: "#/components/responses/Input"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/session:
    get:
      operationId: getSession
      summary: Who the caller is
      responses:
        "200":
          description: The caller
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Session"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: signIn
      summary: Exchange a link's code, or a token of the cluster, for a session
      description: Only over the network. A session may read, cancel and sign out.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Proof"}
      responses:
        "200":
          description: With its token
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Session"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/session/link:
    post:
      operationId: makeLink
      summary: A link that signs the caller in to the dashboard, once
      responses:
        "200":
          description: The link
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Link"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/session/end:
    post:
      operationId: signOut
      summary: End the calling session; for any other caller, all of theirs
      requestBody:
        required: false
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SignOut"}
      responses:
        "200":
          description: What has ended
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SignedOut"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/status:
    get:
      operationId: getStatus
      summary: The GPUs, and what each team owns, uses and waits for
      parameters:
        - {name: gpus, in: query, description: False leaves the list of GPUs empty, schema: {type: boolean, default: true}}
      responses:
        "200":
          description: The status
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Status"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/room:
    get:
      operationId: getRoom
      summary: The largest job of each model that would start at once
      description: Jobs with the team's default terms are tried on a copy of the state. Nothing is submitted.
      parameters:
        - {name: team, in: query, description: One of the caller's; by default the first, schema: {type: string}}
        - {name: class, in: query, description: In place of the team's default, schema: {$ref: "#/components/schemas/Class"}}
      responses:
        "200":
          description: The room for one team
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Room"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs:
    get:
      operationId: listJobs
      summary: The jobs that the caller may see
      description: Up to 500, by id. Repeat with `after` until the list is empty.
      parameters:
        - {name: all, in: query, description: Add those that have ended, schema: {type: boolean}}
        - {name: after, in: query, description: The last id of the page before, schema: {$ref: "#/components/schemas/Count"}}
      responses:
        "200":
          description: The jobs, without their events
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Job"}}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: submitJob
      summary: Submit a command
      description: On Kubernetes a job is a pod, and this gives 400.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Submission"}
      responses:
        "200":
          description: The new job
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobWithEvents"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/search:
    get:
      operationId: searchJobs
      summary: A page of the jobs that match and that the caller may see, newest first
      parameters:
        - name: q
          in: query
          description: >-
            Words, of which each is the job's id or part of its name, user, team, namespace or, if the
            caller may read that, command. The case of ASCII letters doesn't matter.
          schema: {type: string, maxLength: 200}
        - name: state
          in: query
          description: Only these states, with commas
          schema: {type: string, examples: ["waiting,running,stopping", "succeeded,failed,cancelled"]}
        - {$ref: "#/components/parameters/Team"}
        - {$ref: "#/components/parameters/User"}
        - {name: before, in: query, description: "`next` of the page before", schema: {$ref: "#/components/schemas/Count"}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
      responses:
        "200":
          description: The jobs, without their events
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobPage"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/dry-run:
    post:
      operationId: tryJob
      summary: What would become of a submission
      description: Nothing is submitted. On Kubernetes this gives 400.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Submission"}
      responses:
        "200":
          description: With no id, and the state that the job would have
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Explanation"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      operationId: getJob
      summary: A job and its history
      parameters:
        - name: events_seen
          in: query
          description: >-
            A live job with no more events than this is given when it changes, or after 5 seconds.
          schema: {$ref: "#/components/schemas/Count"}
      responses:
        "200":
          description: The job
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobWithEvents"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}/why:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      operationId: explainJob
      summary: Why a job waits, runs or has ended
      responses:
        "200":
          description: The explanation
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Explanation"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}/hold:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: holdJob
      summary: Keep a waiting job from starting
      description: For its owner, a lead of its team, and admins.
      x-backends: [server]
      responses:
        "200":
          description: The job
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobWithEvents"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}/release:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: releaseJob
      summary: Let a held job back into the queue, or end a reservation that is not held
      description: For its owner, a lead of its team, and admins.
      x-backends: [server]
      responses:
        "200":
          description: The job
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobWithEvents"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}/priority:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: setPriority
      summary: Change the priority of a waiting job
      description: For its owner, a lead of its team, and admins.
      x-backends: [server]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PriorityChange"}
      responses:
        "200":
          description: The job
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobWithEvents"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}/checkpoint:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: reportCheckpoint
      summary: Say that a running job has just saved its work
      description: For whoever may cancel it.
      responses:
        "200":
          description: The job
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobWithEvents"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}/rerun:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: rerunJob
      summary: Submit a job that has ended again
      description: For its owner. The body has the environment, which was not kept, and what is to differ.
      x-backends: [server]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/JobFields"}
      responses:
        "200":
          description: The new job
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobWithEvents"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: cancelJob
      summary: Cancel a job
      description: For its owner, a lead of its team, and admins.
      responses:
        "200":
          description: The job
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobWithEvents"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}/extend:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: extendJob
      summary: Give a shell or a reservation more time
      description: For its owner, a lead of its team, and admins. Any other job gives 400.
      x-backends: [server]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              examples: [{for: 2h}]
              type: object
              additionalProperties: false
              required: [for]
              properties:
                for: {$ref: "#/components/schemas/Duration", description: Added to its time limit}
      responses:
        "200":
          description: The job
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobWithEvents"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}/log:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      operationId: readLog
      summary: Up to 256 KiB of a job's output
      description: For its owner and admins. On Kubernetes the output is the pod's, and this gives 400.
      parameters:
        - {name: offset, in: query, description: The first byte, schema: {$ref: "#/components/schemas/Count"}}
      responses:
        "200":
          description: A piece of the log
          content:
            application/json:
              schema: {$ref: "#/components/schemas/LogPiece"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/jobs/{id}/supervisor:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: adoptSupervisor
      summary: Between `gpuaas run` and the service; not for other clients
      x-backends: [server]
      responses:
        "200":
          description: What to run the command with
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Adoption"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/sweeps:
    post:
      operationId: submitSweep
      summary: Submit many commands, all or none
      x-backends: [server]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SweepRequest"}
      responses:
        "200":
          description: The sweep
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Sweep"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/sweeps/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      operationId: getSweep
      summary: The sweep that this job is part of
      x-backends: [server]
      responses:
        "200":
          description: The sweep
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Sweep"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/sweeps/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: cancelSweep
      summary: Cancel every job of the sweep that has not ended
      description: For its owner, a lead of its team, and admins.
      x-backends: [server]
      responses:
        "200":
          description: The sweep
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Sweep"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/adoptions:
    post:
      operationId: adoptProcess
      summary: Make a job of one of the caller's processes that uses GPUs outside any job
      x-backends: [server]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              description: Besides the pid, these are as in a submission.
              type: object
              additionalProperties: false
              required: [pid]
              properties:
                pid: {type: integer}
                team: {type: string}
                name: {type: string}
                class: {enum: [standard, opportunistic]}
                priority: {type: [integer, string]}
                time_limit: {type: [number, string]}
                grace: {type: [number, string]}
              examples: [{pid: 2147483647}]
      responses:
        "200":
          description: The new job
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobWithEvents"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/events:
    get:
      operationId: listNotices
      summary: What has happened to the jobs and budgets that the caller may see
      description: A page may be empty although more follow. Repeat until `next` equals `last`.
      parameters:
        - {name: after, in: query, description: "`next` of the page before", schema: {$ref: "#/components/schemas/Count"}}
        - name: wait
          in: query
          description: If there is nothing new, wait up to 5 seconds for it.
          schema: {type: boolean}
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NoticePage"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/events/stream:
    get:
      operationId: streamNotices
      summary: The same as server-sent events
      parameters:
        - {name: after, in: query, description: By default it starts now, schema: {$ref: "#/components/schemas/Count"}}
        - {name: Last-Event-ID, in: header, description: Overrides `after`, schema: {$ref: "#/components/schemas/Count"}}
      responses:
        "200":
          description: >-
            Each `data` is a Notice. An event of the type `missed` says that some have been dropped.
          content:
            text/event-stream:
              x-data: {$ref: "#/components/schemas/Notice"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/inventory:
    get:
      operationId: listGpus
      summary: Every GPU with its health and holders
      responses:
        "200":
          description: The GPUs
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/GpuWithHealth"}}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/map:
    get:
      operationId: getMap
      summary: Every GPU and what holds it, in few bytes
      responses:
        "200":
          description: The nodes that have GPUs
          content:
            application/json:
              schema: {$ref: "#/components/schemas/GpuMap"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/usage:
    get:
      operationId: getUsage
      summary: GPU-hours and their cost
      description: >-
        By default for this month. Users whom the caller may not see are merged into one row, whose
        `user` is null.
      parameters:
        - name: by
          in: query
          description: Any of team, user and model, and one of hour, day, week and month, with commas
          schema: {type: string, default: team, examples: [team, user, "team,user,model,day"]}
        - {$ref: "#/components/parameters/Team"}
        - {$ref: "#/components/parameters/User"}
        - {name: model, in: query, description: Only this model's, schema: {type: string}}
        - {name: format, in: query, description: A file has up to 10000 rows, schema: {enum: [json, csv, xlsx], default: json}}
        - {$ref: "#/components/parameters/Period"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/Until"}
      responses:
        "200":
          description: The report
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Usage"}
            text/csv: {}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/history:
    get:
      operationId: getHistory
      summary: A period's jobs, nodes and policies, for `gpuaas simulate` to replay
      description: >-
        For admins; by default all there is. It has no commands, environments or names of jobs. A
        page may be empty although more follow. Until `next` is null, ask again with its members and
        the page's `from_ms` and `until_ms`.
      parameters:
        - {$ref: "#/components/parameters/Period"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/Until"}
        - {name: from_ms, in: query, description: Of the page before, schema: {$ref: "#/components/schemas/Count"}}
        - {name: until_ms, in: query, description: Of the page before, schema: {$ref: "#/components/schemas/Count"}}
        - {name: after_job, in: query, description: From `next`, schema: {$ref: "#/components/schemas/Count"}}
        - {name: after_change, in: query, description: From `next`, schema: {$ref: "#/components/schemas/Count"}}
      responses:
        "200":
          description: Up to 200 jobs and 200 changes
          content:
            application/json:
              schema: {$ref: "#/components/schemas/History"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/audit:
    get:
      operationId: searchAudit
      summary: The records of the audit log that the caller may see
      description: >-
        A page may be empty although more follow. Repeat until `next` is null. Which hidden records
        match has no effect on `next`.
      parameters:
        - {name: after, in: query, description: "`next` of the page before", schema: {$ref: "#/components/schemas/Count"}}
        - {name: order, in: query, schema: {enum: [oldest, newest], default: oldest}}
        - {name: limit, in: query, description: "The most records in a page, from 1 to 1000", schema: {type: integer, default: 1000}}
        - {name: kind, in: query, description: Such as job or job.started, schema: {type: string}}
        - {name: job, in: query, description: Only this job's, schema: {$ref: "#/components/schemas/Count"}}
        - {$ref: "#/components/parameters/Team"}
        - {$ref: "#/components/parameters/User"}
        - {$ref: "#/components/parameters/Period"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/Until"}
      responses:
        "200":
          description: Up to 1000 records
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AuditPage"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/audit/verify:
    get:
      operationId: verifyAudit
      summary: Check a stretch of the audit log's hash chain
      description: For admins. Repeat until `done`.
      parameters:
        - {name: after, in: query, description: "`head` of the answer before", schema: {type: string}}
        - {name: head, in: query, description: A head that was saved elsewhere, schema: {type: string}}
      responses:
        "200":
          description: The verdict so far
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Verification"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/bookings:
    get:
      operationId: listBookings
      summary: The bookings that aren't over
      parameters:
        - {name: past, in: query, description: "Instead, those that were in force and ended in the last 90 days. One that was withdrawn has that time as its `until`", schema: {type: boolean}}
      responses:
        "200":
          description: The bookings
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Booking"}}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: book
      summary: Book GPUs for a team
      description: For admins.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BookingRequest"}
      responses:
        "200":
          description: The booking
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Booking"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/bookings/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: unbook
      summary: Withdraw a booking
      description: For admins.
      responses:
        "200":
          description: The booking
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Booking"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/drains:
    get:
      operationId: listDrains
      summary: The drains that aren't over
      parameters:
        - {name: past, in: query, description: "Instead, those that were in force and ended in the last 90 days. One that was withdrawn has that time as its `until`", schema: {type: boolean}}
      responses:
        "200":
          description: The drains
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Drain"}}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: drain
      summary: Keep jobs off a node or some of its GPUs
      description: For admins.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DrainRequest"}
      responses:
        "200":
          description: One drain for each GPU that was named
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Drain"}}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/drains/cancel:
    post:
      operationId: undrain
      summary: Withdraw the drains that match
      description: >-
        For admins. A drain is withdrawn whole, and only if `node` names every node that it drains.
        If none matches, this gives 404.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UndrainRequest"}
      responses:
        "200":
          description: Those withdrawn
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Drain"}}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/pause:
    post:
      operationId: pause
      summary: Stop all preemption
      description: For admins.
      responses:
        "200":
          description: Paused
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Pause"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/resume:
    post:
      operationId: resume
      summary: Allow preemption again
      description: For admins.
      responses:
        "200":
          description: Resumed
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Pause"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/policy:
    get:
      operationId: getPolicy
      summary: The policy in force, in plain words
      responses:
        "200":
          description: The policy
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PolicyInForce"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/policy/reload:
    post:
      operationId: reloadPolicy
      summary: Have a server read its policy file again
      description: For admins. A broken file gives 400, and so does Kubernetes, where it is watched.
      responses:
        "200":
          description: What has changed
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reload"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/policy/diff:
    post:
      operationId: tryPolicy
      summary: What a policy would do
      description: For admins. The service opens no file, and changes nothing.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PolicyProposal"}
      responses:
        "200":
          description: Its effects
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PolicyDiff"}
        "400": {$ref: "#/components/responses/Input"}
        "401": {$ref: "#/components/responses/Unidentified"}
        "403": {$ref: "#/components/responses/Denied"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Over TCP, a session's token, or a token of the cluster. On the socket the kernel says who is calling.
    ticket:
      type: apiKey
      in: header
      name: Gpuaas-Ticket
      description: What `kubectl gpuaas` sends in place of a token.

  parameters:
    Id: {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Count"}}
    Team: {name: team, in: query, description: Only this team's, schema: {type: string}}
    User: {name: user, in: query, description: Only this user's, schema: {type: string}}
    Period:
      name: period
      in: query
      description: 2030-01, 2030-01-31, day, week, month, last-month and the like, or all
      schema: {type: string}
    From:
      name: from
      in: query
      description: In place of a period. Such as -2h, 09:00 or 2030-01-31.
      schema: {type: string}
    Until: {name: until, in: query, description: In the form of `from`, schema: {type: string}}

  responses:
    Input:
      description: The request is wrong
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error", properties: {error: {const: input}}}
    Unidentified:
      description: Over TCP, there is no valid token or ticket
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error", properties: {error: {const: unidentified}}}
    Denied:
      description: The caller may not do this
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error", properties: {error: {const: denied}}}
    NotFound:
      description: There is no such thing, or the caller may not know of it
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error", properties: {error: {const: not-found}}}
    Failed:
      description: The service is at fault
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error", properties: {error: {const: failed}}}
    Unavailable:
      description: The service is starting, stopping or busy, has a full disk, or can't ask Kubernetes who is calling
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error", properties: {error: {const: unavailable}}}

  schemas:
    Count: {type: integer, minimum: 0}
    Gpus: {type: number, minimum: 0, description: "A number of GPUs, to a thousandth"}
    Time: {type: number, description: Seconds since 1970}
    TimeOrNull: {type: [number, "null"], description: Seconds since 1970}
    Lines: {type: array, items: {type: string}}
    State: {enum: [waiting, running, stopping, succeeded, failed, cancelled]}
    Class: {enum: [protected, standard, opportunistic]}
    Tier: {enum: [guaranteed, borrowed, null], description: Null unless the job has GPUs}
    Code:
      description: A stable name for a cause
      type: [string, "null"]
      pattern: ^[a-z]+(-[a-z]+)*$
    Session:
      type: object
      additionalProperties: false
      required: [user, admin, teams, backend, expires_at]
      properties:
        user: {type: string}
        admin: {type: boolean}
        teams: {$ref: "#/components/schemas/Lines", description: "Those that they belong to or lead; on Kubernetes, whose pods they may list"}
        backend: {enum: [server, kubernetes]}
        expires_at: {$ref: "#/components/schemas/TimeOrNull", description: Null for a caller with no session}
        token: {type: string, description: "Only on signing in. Send it as `Authorization: Bearer TOKEN`."}
    Proof:
      type: object
      additionalProperties: false
      minProperties: 1
      maxProperties: 1
      properties:
        code: {type: string}
        cluster_token: {type: string}
      examples: [{code: 0123abcd}]
    Link:
      type: object
      additionalProperties: false
      required: [url, code, user, expires_at, reach, host, port]
      properties:
        url: {type: string}
        code: {type: string}
        user: {type: string}
        expires_at: {$ref: "#/components/schemas/Time"}
        reach: {enum: [loopback, network, published], description: "Where the service listens, or that it has a --dashboard-url"}
        host: {type: string, description: The name of the service's machine or pod}
        port: {$ref: "#/components/schemas/Count"}
    SignOut:
      type: object
      additionalProperties: false
      properties:
        user: {type: string, description: "End all sessions and unused links of this user. Another's are for admins."}
      examples: [{}]
    SignedOut:
      type: object
      additionalProperties: false
      required: [user, ended]
      properties:
        user: {type: string}
        ended: {$ref: "#/components/schemas/Count"}
    Bytes:
      description: A string if it is UTF-8
      oneOf:
        - type: string
        - type: object
          additionalProperties: false
          required: [base64]
          properties:
            base64: {type: string, contentEncoding: base64}
    Error:
      type: object
      additionalProperties: false
      required: [error, message]
      properties:
        error: {type: string}
        message: {type: string, description: "The cause, and what to do"}
        ways: {type: array, items: {enum: [link, cluster-token, proxy]}, description: "With 401, how one can sign in here"}
    Health:
      type: object
      additionalProperties: false
      required: [status]
      properties:
        status: {const: ok}
    Route:
      type: object
      additionalProperties: false
      required: [method, path]
      properties:
        method: {enum: [GET, POST]}
        path: {type: string}

    Submission:
      description: The fields of `gpuaas submit`, whose defaults they have
      examples: [{command: [nvidia-smi], team: vision, gpus: 1, environment: [PATH=/usr/bin]}]
      type: object
      additionalProperties: false
      properties: &job-fields
        command:
          type: array
          minItems: 1
          items: {$ref: "#/components/schemas/Bytes"}
          description: Required, except that a reservation has none
        session:
          enum: [shell, reservation, null]
          description: As `gpuaas shell`, which is attached, and `gpuaas reserve`, which has a time limit
        borrow:
          type: [boolean, "null"]
          default: false
          description: A session that names no class may take an owner's idle GPUs
        directory: {$ref: "#/components/schemas/Bytes", description: An absolute path, default: /}
        environment: {type: array, items: {$ref: "#/components/schemas/Bytes"}, description: Each NAME=VALUE}
        umask: {type: integer, minimum: 0, maximum: 511, default: 18}
        team: {type: [string, "null"]}
        name: {type: [string, "null"]}
        gpus: {type: [number, string, "null"], examples: [2, 0.5, 20GiB], default: 1}
        model: {type: [string, "null"]}
        gpu_memory: {type: [string, "null"], examples: [40GiB]}
        cpus: {type: [number, string, "null"], examples: [4, 0.5], description: For each replica}
        memory: {type: [string, "null"], examples: [32GiB], description: For each replica}
        class: {enum: [protected, standard, opportunistic, null]}
        priority: {type: [integer, string, "null"], description: "A number, or a name from the policy"}
        time_limit: {$ref: "#/components/schemas/Duration"}
        grace: {$ref: "#/components/schemas/Duration"}
        exclusive: {type: [boolean, "null"], default: false}
        replicas: {type: [integer, string, "null"], examples: [2, 2-4]}
        signal: {type: [string, integer, "null"], examples: [USR1], default: TERM, description: That of its notice}
        hold: {type: [boolean, "null"], default: false}
        after: {type: [integer, string, "null"], examples: [7, "7,8"], description: The jobs that it follows}
        regardless: {type: [boolean, "null"], default: false, description: Run however those end}
        retry: {type: [boolean, "null"], default: true, description: Run again after a preemption}
        attached:
          type: [boolean, "null"]
          default: false
          description: The calling process runs it, as `gpuaas run` does
    JobFields:
      description: Any fields of a submission
      examples: [{environment: [PATH=/usr/bin], hold: true}]
      type: object
      additionalProperties: false
      properties: *job-fields
    PriorityChange:
      examples: [{priority: 1}]
      type: object
      additionalProperties: false
      required: [priority]
      properties:
        priority: {type: [integer, string], description: "A number, or a name from the policy"}
    SweepRequest:
      examples: [{commands: [[echo, a], [echo, b]], each: {team: vision, gpus: 0, environment: [PATH=/usr/bin]}}]
      type: object
      additionalProperties: false
      required: [commands]
      properties:
        commands:
          type: array
          minItems: 1
          maxItems: 1000
          items: {type: array, minItems: 1, items: {$ref: "#/components/schemas/Bytes"}}
        each: {$ref: "#/components/schemas/JobFields", description: "What every job has, so no command"}
    Sweep:
      type: object
      additionalProperties: false
      required: [id, jobs]
      properties:
        id: {type: integer, description: That of its first job}
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}, description: In the order of the commands}
    Duration: {type: [string, number, "null"], examples: [1h30m]}
    Moment:
      type: [string, number, "null"]
      description: Seconds since 1970, or text, which without a zone is in the policy's timezone
      examples: ["2030-01-31T09:00:00Z"]

    Job:
      description: A field that doesn't apply is null.
      type: object
      additionalProperties: false
      required: [id, name, namespace, team, user, command, gpus, model, gpu_memory_mib, class,
                 cpus, memory_mib,
                 after, regardless, held_by, sweep, rerun_of, signal, saved_at,
                 priority, time_limit, grace, exclusive, retry, attached, interactive, reservation,
                 unmanaged, core, replicas, state, tier, preemptible, reason, message, placement,
                 fake_gpus, restarts, lost, exit_status, submitted_at, queued_at, started_at,
                 deadline, ended_at, estimate, utilisation, idle]
      properties:
        id: {type: integer, description: Never reused}
        name: {type: [string, "null"]}
        namespace: {type: [string, "null"], description: That of its pods}
        pods: {type: array, items: {type: string}, description: "Their names, until it ends. Empty on a server"}
        team: {type: string}
        user: {type: string, description: Who submitted it}
        command:
          type: [string, "null"]
          description: Cut at 4,096 characters. On a server, null unless the caller is its owner or an admin.
        gpus:
          $ref: "#/components/schemas/Gpus"
          description: What its replicas ask for together, without its extras
        model: {type: [string, "null"], description: The models that it accepts}
        gpu_memory_mib: {$ref: "#/components/schemas/Count"}
        cpus: {type: number, description: What each replica of a command asked for; else 0}
        memory_mib: {type: integer, description: What each replica of a command asked for; else 0}
        class: {$ref: "#/components/schemas/Class"}
        priority: {type: integer}
        time_limit: {type: [number, "null"]}
        grace: {type: [number, "null"]}
        exclusive: {type: boolean}
        retry: {type: boolean}
        attached: {type: boolean}
        interactive: {type: boolean, description: A shell or a reservation}
        reservation: {type: boolean, description: It holds GPUs and has no command}
        unmanaged:
          type: boolean
          description: Another scheduler placed it, so it is counted and never touched
        core:
          type: [integer, "null"]
          description: For an extra of an elastic job, the id of that job
        replicas:
          description: On a server only
          type: [object, "null"]
          additionalProperties: false
          required: [min, max, first]
          properties:
            min: {$ref: "#/components/schemas/Count"}
            max: {$ref: "#/components/schemas/Count"}
            first: {type: integer, description: "0, or for an extra which replica it is"}
        state: {$ref: "#/components/schemas/State"}
        tier: {$ref: "#/components/schemas/Tier"}
        preemptible:
          type: boolean
          description: Whether it could now lose its GPUs to another team
        reason: {$ref: "#/components/schemas/Code"}
        message:
          type: [string, "null"]
          description: Why it waits, or else its last event, in words
        placement:
          description: For each replica of its latest run. Empty while it waits.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [node, gpus, uuids, model]
            properties:
              node: {type: string}
              gpus: {type: array, items: {$ref: "#/components/schemas/Count"}, description: Indexes}
              uuids: {type: array, items: {type: [string, "null"]}}
              model: {type: [string, "null"]}
        fake_gpus: {type: boolean, description: Whether those GPUs are made up}
        after: {type: array, items: {type: integer}, description: The jobs that it follows}
        regardless: {type: boolean, description: It runs however those end}
        held_by: {type: [string, "null"]}
        sweep: {type: [integer, "null"], description: The first job of its sweep}
        rerun_of: {type: [integer, "null"]}
        signal: {type: [string, "null"], description: "That of its notice, on a server"}
        saved_at: {$ref: "#/components/schemas/TimeOrNull", description: Its last checkpoint}
        restarts: {type: integer, description: How often it has been requeued after running}
        lost: {type: number, description: The running time that preemptions have cost it}
        exit_status: {type: [integer, "null"], description: 128 + N after signal N}
        submitted_at: {$ref: "#/components/schemas/Time"}
        queued_at: {$ref: "#/components/schemas/TimeOrNull", description: When it last joined the queue}
        started_at: {$ref: "#/components/schemas/TimeOrNull"}
        deadline: {type: [number, "null"], description: When a job that is stopping is killed}
        ended_at: {$ref: "#/components/schemas/TimeOrNull"}
        estimate: {$ref: "#/components/schemas/Estimate"}
        utilisation:
          type: [number, "null"]
          description: Per cent, of its busiest GPU, if there is a fresh reading
        idle:
          description: While its GPUs are unused
          type: [object, "null"]
          additionalProperties: false
          required: [stage, seconds, then, seconds_left]
          properties:
            stage: {enum: [counting, warned, demoted]}
            seconds: {type: number, description: For how long}
            then: {enum: [report, demote, end], description: What the policy does about it}
            seconds_left: {type: [number, "null"], description: Until then}
        events: {type: array, items: {$ref: "#/components/schemas/Event"}, description: Oldest first}
        may_cancel: {type: boolean, description: Whether the caller could cancel it now}
    JobWithEvents:
      $ref: "#/components/schemas/Job"
      required: [events, may_cancel]
    JobPage:
      type: object
      additionalProperties: false
      required: [jobs, next]
      properties:
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
        next: {type: [integer, "null"], description: Null if no older job matches}
    Event:
      type: object
      additionalProperties: false
      required: [time, event, reason, for, message]
      properties:
        time: {$ref: "#/components/schemas/Time"}
        event: {$ref: "#/components/schemas/EventKind"}
        reason: {$ref: "#/components/schemas/Code"}
        for:
          type: [integer, "null"]
          description: The job that it gave way to, if the caller may see that
        message: {type: string}
    EventKind:
      description: |
        | Event | Its reason |
        | --- | --- |
        | `submitted`, `promoted` | none |
        | `started`; `found`, for pods that were already running | the tier |
        | `held`, `released`, `reprioritised`; `unblocked`, when the jobs that it follows are done | none |
        | `demoted` | `priority`, `guarantee-lowered`, `booking-ended` |
        | `preempted` (the notice) | `reclaim`, `priority`, `yield`, `rebalance`, `booking` |
        | `stopping` (a notice that is no preemption) | the cause |
        | `gpu-failed` (it is left running) | none |
        | `cancelled` (the notice, if it was running) | `cancelled` |
        | `requeued` | `preempted`, `rebooted`, or `unstarted` if its command had not begun |
        | `idle` | `warned`, `demoted`, `ending` |
        | `active` (it uses its GPUs again) | `working`, `unmeasured`, `policy` |
        | `expiring` (a shell or a reservation is near its end) | `time-limit` |
        | `extended` | none |
        | `ended` | `exited`, `cancelled`, `deleted`, `preempted`, `time-limit`, `out-of-memory`, `lost`, `released`, `expired` |
      enum: [submitted, started, found, promoted, demoted, preempted, stopping, cancelled, requeued,
             held, released, reprioritised, unblocked,
             gpu-failed, idle, active,
             expiring, extended,
             ended]
    LogPiece:
      type: object
      additionalProperties: false
      required: [data, next_offset, size]
      properties:
        data: {$ref: "#/components/schemas/Bytes"}
        next_offset: {$ref: "#/components/schemas/Count"}
        size: {type: integer, description: Of the whole log so far}
    Adoption:
      type: object
      additionalProperties: false
      required: [terms]
      properties:
        terms:
          description: Null unless the job is running, with the caller as its supervisor
          type: [object, "null"]
          additionalProperties: false
          required: [variables, ending_path, grace_ms, time_left_ms]
          properties:
            variables: {$ref: "#/components/schemas/Lines"}
            ending_path: {$ref: "#/components/schemas/Bytes"}
            grace_ms: {type: integer}
            time_left_ms: {type: integer}

    Estimate:
      description: When a waiting job will start
      type: [object, "null"]
      additionalProperties: false
      required: [made_at, expected_at, latest_at, unknown, message]
      properties:
        made_at: {$ref: "#/components/schemas/TimeOrNull"}
        expected_at: {$ref: "#/components/schemas/TimeOrNull"}
        latest_at: {type: [number, "null"], description: Given only when it is certain}
        unknown: {$ref: "#/components/schemas/Code"}
        message: {type: [string, "null"], description: Why no start is expected}
    Explanation:
      description: A field that doesn't apply is null.
      type: object
      additionalProperties: false
      required: [id, name, team, state, tier, explanation, reason, ownership, waited, place,
                 guarantee, idle, estimate, suggestions, all_tried, lenders, preempted]
      properties:
        id: {type: [integer, "null"]}
        name: {type: [string, "null"]}
        team: {type: string}
        state: {$ref: "#/components/schemas/State"}
        tier: {$ref: "#/components/schemas/Tier"}
        explanation: {$ref: "#/components/schemas/Lines", description: The sentences}
        reason: {$ref: "#/components/schemas/Code", description: "Why it waits, or its last event's"}
        ownership: {$ref: "#/components/schemas/Code", description: Why it isn't guaranteed}
        waited: {type: [number, "null"], description: Since it last joined the queue}
        place: {type: [integer, "null"], description: "In line, from 1"}
        guarantee:
          description: What its team owns, if that is in use
          type: [object, "null"]
          additionalProperties: false
          required: [model, owned, in_use, jobs]
          properties:
            model: {type: [string, "null"]}
            owned: {$ref: "#/components/schemas/Gpus"}
            in_use: {$ref: "#/components/schemas/Gpus"}
            jobs:
              description: The largest 100 of those on it that the caller may see
              type: array
              items:
                type: object
                additionalProperties: false
                required: [id, name, user, gpus, ends_by]
                properties:
                  id: {type: integer}
                  name: {type: [string, "null"]}
                  user: {type: string}
                  gpus: {$ref: "#/components/schemas/Gpus"}
                  ends_by: {$ref: "#/components/schemas/TimeOrNull"}
        idle:
          description: What is idle of each model that it could use
          type: [array, "null"]
          items:
            type: object
            additionalProperties: false
            required: [model, gpus, nodes, most_on_a_node]
            properties:
              model: {type: [string, "null"]}
              gpus: {$ref: "#/components/schemas/Gpus"}
              nodes: {$ref: "#/components/schemas/Count"}
              most_on_a_node: {$ref: "#/components/schemas/Gpus"}
        estimate: {$ref: "#/components/schemas/Estimate"}
        suggestions:
          description: Changes with which it started on a copy of the state
          type: array
          items:
            type: object
            additionalProperties: false
            required: [change, value, message]
            properties:
              change: {type: string, description: The field to change}
              value: {type: [string, number, "null"], description: Null to leave it out}
              message: {type: string}
        all_tried: {type: boolean, description: False if the search for suggestions was cut short}
        lenders:
          description: For a borrower, the teams with an unused guarantee of its model
          type: [array, "null"]
          items:
            type: object
            additionalProperties: false
            required: [team, unused]
            properties:
              team: {type: string}
              unused: {$ref: "#/components/schemas/Gpus"}
        preempted:
          description: In all, and the last time
          type: [object, "null"]
          additionalProperties: false
          required: [times, lost, at, rule, team, for]
          properties:
            times: {$ref: "#/components/schemas/Count"}
            lost: {type: number, description: Seconds of work}
            at: {$ref: "#/components/schemas/TimeOrNull"}
            rule: {$ref: "#/components/schemas/Code"}
            team: {type: [string, "null"]}
            for: {type: [integer, "null"], description: "The job, if the caller may see it"}

    NoticePage:
      type: object
      additionalProperties: false
      required: [events, next, last, missed]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Notice"}}
        next: {type: integer, description: Where the next page starts}
        last: {type: integer, description: The number of the newest record}
        missed: {type: boolean, description: Whether some have been dropped from the log}
    Notice:
      description: Also the body of a webhook
      type: object
      additionalProperties: false
      required: [id, at, event, reason, team, user, job, name, namespace, message]
      properties:
        id: {type: integer, description: Its number in the audit log}
        at: {$ref: "#/components/schemas/Time"}
        event: {anyOf: [{$ref: "#/components/schemas/EventKind"}, {const: budget}]}
        reason: {$ref: "#/components/schemas/Code"}
        team: {type: string}
        user: {type: [string, "null"]}
        job: {type: [integer, "null"]}
        name: {type: [string, "null"]}
        namespace: {type: [string, "null"]}
        message: {type: string}

    Milliseconds: {type: [integer, "null"], description: "A length, or a moment since 1970; null for none"}
    History:
      type: object
      additionalProperties: false
      required: [from_ms, until_ms, arrangements, changes, jobs, next]
      properties:
        from_ms: {type: integer}
        until_ms: {type: integer}
        arrangements:
          type: array
          description: Bookings and drains that were made by command; on the first page
          items:
            type: object
            additionalProperties: false
            properties:
              kind: {enum: [booking, drain]}
              from_ms: {type: integer}
              until_ms: {$ref: "#/components/schemas/Milliseconds"}
              team: {type: [string, "null"]}
              model: {type: [string, "null"]}
              gpus: {type: integer}
              node: {type: [string, "null"]}
              gpu: {type: integer, description: -1 for all}
        changes:
          type: array
          description: Each value holds until the next of its subject and name
          items:
            type: object
            additionalProperties: false
            properties:
              subject: {enum: [policy, node, taken, paused]}
              name: {type: string, description: Of the node}
              since_ms: {type: integer}
              value: {type: [object, array, boolean, "null"]}
        jobs: {type: array, items: {$ref: "#/components/schemas/PastJob"}}
        next:
          type: [object, "null"]
          additionalProperties: false
          properties: {after_job: {type: integer}, after_change: {type: integer}}
    PastJob:
      type: object
      additionalProperties: false
      properties:
        id: {type: integer}
        part_of: {type: integer, description: "Its own id, unless it is a further replica of an elastic job"}
        team: {type: string}
        user: {type: string}
        namespace: {type: [string, "null"]}
        interactive: {type: boolean}
        unmanaged: {type: boolean, description: Another scheduler placed it}
        checkpoints:
          type: [object, "null"]
          description: Those that it reported. The count is of those in the audit log
          additionalProperties: false
          properties: {count: {type: integer}, last_ms: {type: integer}}
        idled: {type: boolean, description: It was demoted as idle}
        failed: {type: boolean}
        request:
          type: object
          description: Amounts are for each replica
          additionalProperties: false
          properties:
            replicas: {type: integer}
            gpu_milli: {type: integer}
            cpu_milli: {type: integer}
            memory_mib: {type: integer}
            gpu_memory_mib: {type: integer}
            models: {type: [string, "null"]}
            class: {enum: [standard, opportunistic, protected]}
            priority: {type: integer}
            time_limit_ms: {$ref: "#/components/schemas/Milliseconds"}
            grace_ms: {type: integer}
            exclusive: {type: boolean}
            requeue: {type: boolean}
            never_preempts: {type: boolean}
            mixed: {type: boolean, description: "Its pods differ, and this is the nearest with equal ones"}
            topology: {type: [string, "null"]}
            needs_topology: {type: boolean}
        held_milli: {type: integer, description: Thousandths of a GPU that it holds while it runs}
        submitted_ms: {type: integer}
        queued_ms: {$ref: "#/components/schemas/Milliseconds"}
        ended_ms: {$ref: "#/components/schemas/Milliseconds"}
        ending: {type: [string, "null"]}
        lost_ms: {type: integer}
        runs:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              from_ms: {type: integer}
              notice_ms: {$ref: "#/components/schemas/Milliseconds"}
              until_ms: {$ref: "#/components/schemas/Milliseconds"}
        gpus:
          type: array
          description: Of an unmanaged job
          items:
            type: object
            additionalProperties: false
            properties: {node: {type: string}, index: {type: integer}}
    Usage:
      type: object
      additionalProperties: false
      required: [from, until, timezone, by, currency, unpriced_models, rows, total, periods]
      properties:
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
        timezone: {type: string}
        by: {type: array, items: {enum: [period, team, user, model]}}
        currency: {type: [string, "null"], description: Null without prices}
        unpriced_models: {$ref: "#/components/schemas/Lines"}
        rows:
          type: array
          items: {$ref: "#/components/schemas/UsageRow", required: [period, team, user, model]}
        total: {$ref: "#/components/schemas/UsageRow"}
        periods:
          description: In order, from the first moment on record. Without a unit of time in `by` there is at most one.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [period, from, until, capacity]
            properties:
              period: {type: [string, "null"], description: As in the rows}
              from: {$ref: "#/components/schemas/Time"}
              until: {$ref: "#/components/schemas/Time"}
              capacity: {type: number, description: "The GPU-hours of all usable GPUs of the model asked for, owned or not"}
    UsageRow:
      description: In GPU-hours. What it isn't grouped by is null, and absent from the total.
      type: object
      additionalProperties: false
      required: [owned, used, guaranteed, borrowed, lent, idle, lost, estimated, cost,
                 gpu_microseconds]
      properties:
        period: {type: [string, "null"]}
        team: {type: [string, "null"]}
        user: {type: [string, "null"]}
        model: {type: [string, "null"]}
        owned: {type: number}
        used: {type: number}
        guaranteed: {type: number}
        borrowed: {type: number}
        lent: {type: number}
        idle: {type: number, description: "Owned, and held by nobody"}
        lost: {type: number, description: To preemption}
        estimated: {type: number, description: Of runs whose end was not seen}
        cost: {type: [number, "null"]}
        gpu_microseconds:
          description: The same figures, exactly
          type: object
          additionalProperties: false
          required: [owned, used, guaranteed, borrowed, lent, idle, lost, estimated]
          properties:
            owned: {type: integer}
            used: {type: integer}
            guaranteed: {type: integer}
            borrowed: {type: integer}
            lent: {type: integer}
            idle: {type: integer}
            lost: {type: integer}
            estimated: {type: integer}
    AuditPage:
      type: object
      additionalProperties: false
      required: [records, next]
      properties:
        records: {type: array, items: {$ref: "#/components/schemas/AuditRecord"}}
        next: {type: [integer, "null"]}
    AuditRecord:
      type: object
      additionalProperties: false
      required: [seq, time, kind, actor, team, user, job, reason, policy_version, message, details,
                 hash]
      properties:
        seq: {$ref: "#/components/schemas/Count"}
        time: {$ref: "#/components/schemas/Time"}
        kind: {type: string, examples: [job.started, policy.changed]}
        actor: {type: [string, "null"], description: Who did it; null for the service}
        team:
          type: [string, "null"]
          description: Null for the whole cluster's, which only admins see
        user: {type: [string, "null"], description: Whose job it concerns}
        job: {type: [integer, "null"]}
        reason: {$ref: "#/components/schemas/Code"}
        policy_version: {$ref: "#/components/schemas/Count"}
        message: {type: [string, "null"]}
        details:
          type: [object, "null"]
          description: Depends on the kind. Only admins get `for`, the job that another gave way to.
        hash: {type: [string, "null"], description: Null if a detail has been left out}
    Verification:
      type: object
      additionalProperties: false
      required: [done, fault, first, last, head]
      properties:
        done: {type: boolean}
        fault: {type: [string, "null"], description: What is wrong with the log}
        first: {type: integer, description: The oldest record that is kept}
        last: {type: integer, description: The last one found good}
        head: {type: [string, "null"], description: Its number and hash}

    Status:
      type: object
      additionalProperties: false
      required: [backend, watch_only, paused, advisory, policy, fake_gpus, gpus, pools, teams,
                 warnings]
      properties:
        backend: {enum: [server, kubernetes]}
        watch_only:
          type: boolean
          description: It schedules nothing, and answers 403 to whatever would change something
        paused: {type: boolean, description: Whether preemption is paused}
        advisory: {type: [string, "null"], description: "What a server cannot enforce, and why"}
        policy: {type: [string, "null"], description: Where it comes from}
        policy_sha256:
          type: [string, "null"]
          description: Of its text in UTF-8, as it was last read. Only an admin is told, and on Kubernetes only over the socket
        fake_gpus: {type: boolean}
        gpus: {type: array, items: {$ref: "#/components/schemas/Gpu"}}
        pools:
          description: In the order of each team's
          type: array
          items:
            type: object
            additionalProperties: false
            required: [model, gpus, healthy, free]
            properties:
              model: {type: string}
              gpus: {$ref: "#/components/schemas/Count"}
              healthy: {$ref: "#/components/schemas/Count"}
              free: {$ref: "#/components/schemas/Gpus", description: "What no job is on, of those that may be given out"}
        teams: {type: array, items: {$ref: "#/components/schemas/Team"}}
        warnings:
          $ref: "#/components/schemas/Lines"
          description: >-
            Where the policy and the hardware disagree, GPUs that have failed, shortfalls, why
            the policy was last refused, and other faults to mend. Failing webhooks only for an admin
    Room:
      type: object
      additionalProperties: false
      required: [team, teams, class, classes, models, all_tried]
      properties:
        team: {type: [string, "null"], description: Null if the caller has none}
        teams: {$ref: "#/components/schemas/Lines", description: Those that the caller may ask about}
        class: {enum: [protected, standard, opportunistic, null], description: Of the jobs that were tried}
        classes: {type: array, items: {$ref: "#/components/schemas/Class"}, description: Those that the team may use}
        models:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [model, free, unused_guarantee, largest, largest_guaranteed, obstacle]
            properties:
              model: {type: string}
              free: {$ref: "#/components/schemas/Gpus"}
              unused_guarantee: {$ref: "#/components/schemas/Gpus", description: "The team's, whether free or lent"}
              largest: {$ref: "#/components/schemas/JobSize"}
              largest_guaranteed: {$ref: "#/components/schemas/JobSize"}
              obstacle: {type: [string, "null"], description: "Why no job would start at once, though a GPU is free"}
        all_tried: {type: boolean, description: "False if the search was cut short, so a larger job might start"}
    JobSize:
      description: The most whole GPUs on one node, and then the most such replicas. Null if not even one would start.
      type: [object, "null"]
      additionalProperties: false
      required: [gpus, replicas]
      properties:
        gpus: {$ref: "#/components/schemas/Gpus", description: For each replica}
        replicas: {$ref: "#/components/schemas/Count"}
    Gpu:
      type: object
      additionalProperties: false
      required: [node, index, uuid, model, memory_mib, fake, fault, drained, utilisation, jobs,
                 taken, strangers]
      properties:
        node: {type: string}
        index: {type: integer, description: On Kubernetes it only counts the node's GPUs}
        uuid: {type: [string, "null"], description: Null on Kubernetes}
        model: {type: [string, "null"]}
        memory_mib: {type: [integer, "null"]}
        fake: {type: boolean}
        fault: {type: [string, "null"], description: Why it isn't used}
        drained: {type: boolean}
        utilisation:
          type: [number, "null"]
          description: Per cent, if there is a fresh reading
        jobs: {type: array, items: {$ref: "#/components/schemas/Holder"}}
        taken: {type: [string, "null"], description: "Why it is given to no new job, though sound"}
        strangers: {type: array, items: {$ref: "#/components/schemas/Stranger"}}
        health: {enum: [healthy, drained, node-closed, faulty]}
    Stranger:
      description: >-
        A process on a GPU that is not part of a job that holds it. The pid, user and name are null
        except to its owner and to admins.
      type: object
      additionalProperties: false
      required: [pid, user, name, memory_mib, started_at, ends_at]
      properties:
        pid: {type: [integer, "null"]}
        user: {type: [string, "null"]}
        name: {type: [string, "null"]}
        memory_mib: {type: [integer, "null"]}
        started_at: {type: [number, "null"]}
        ends_at: {type: [number, "null"], description: When the policy ends it}
    GpuWithHealth:
      $ref: "#/components/schemas/Gpu"
      required: [health]
    Holder:
      description: The id and user are null for a job that the caller may not see.
      type: object
      additionalProperties: false
      required: [id, team, user, share]
      properties:
        id: {type: [integer, "null"]}
        team: {type: string}
        user: {type: [string, "null"]}
        share: {$ref: "#/components/schemas/Gpus"}
    Team:
      description: Its figures leave out its children's, except in its budget.
      type: object
      additionalProperties: false
      required: [name, owned, in_use, borrowed, lent, booked, waiting_jobs, waiting_gpus, idle_gpus,
                 pools, budget]
      properties:
        name: {type: string}
        owned: {$ref: "#/components/schemas/Count"}
        in_use: {$ref: "#/components/schemas/Gpus"}
        borrowed: {$ref: "#/components/schemas/Gpus", description: Of those in use}
        lent: {$ref: "#/components/schemas/Gpus", description: "Of those owned, by the rule of the usage reports"}
        booked: {type: integer, description: Of those owned}
        waiting_jobs: {$ref: "#/components/schemas/Count"}
        waiting_gpus: {$ref: "#/components/schemas/Gpus"}
        idle_gpus:
          $ref: "#/components/schemas/Gpus"
          description: Held by jobs that were found idle
        pools:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [model, owned, in_use, borrowed, lent, waiting_gpus]
            properties:
              model: {type: string}
              owned: {$ref: "#/components/schemas/Count"}
              in_use: {$ref: "#/components/schemas/Gpus"}
              borrowed: {$ref: "#/components/schemas/Gpus"}
              lent: {$ref: "#/components/schemas/Gpus"}
              waiting_gpus: {$ref: "#/components/schemas/Gpus", description: Of jobs that can use no other pool}
        budget:
          type: [object, "null"]
          additionalProperties: false
          required: [gpu_hours, per, then, used_gpu_hours, spent, runs_out_at, renews_at]
          properties:
            gpu_hours: {type: number}
            per: {enum: [week, month]}
            then: {enum: [stop-borrowing, stop-starting]}
            used_gpu_hours: {type: number}
            spent: {type: boolean}
            runs_out_at: {type: [number, "null"], description: At the present use}
            renews_at: {$ref: "#/components/schemas/Time"}

    GpuMap:
      description: A field that is false or doesn't apply is left out.
      type: object
      additionalProperties: false
      required: [nodes]
      properties:
        nodes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, runs]
            properties:
              name: {type: string}
              closed: {const: true, description: "Cordoned, not ready, or failing its pods"}
              runs:
                description: Neighbouring GPUs of which the same is true
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [first, count, each]
                  properties:
                    first: {type: integer, description: The index of the first}
                    count: {type: integer, minimum: 1}
                    each: {$ref: "#/components/schemas/MappedGpu"}
    MappedGpu:
      type: object
      additionalProperties: false
      properties:
        model: {type: string}
        memory_mib: {type: integer}
        fault: {type: string, description: Why it isn't used}
        drained: {const: true}
        taken: {type: string, description: "Why it is given to no new job, though sound"}
        strangers: {type: array, items: {$ref: "#/components/schemas/Stranger"}}
        utilisation: {type: number, description: Per cent}
        booked_for: {type: string, description: The team for whose booking it is being cleared or kept free}
        kept_for: {type: string, description: The team whose waiting job is to have it}
        jobs:
          type: array
          items:
            description: The id, name and user are left out of a job that the caller may not see.
            type: object
            additionalProperties: false
            required: [team, share]
            properties:
              team: {type: string}
              share: {$ref: "#/components/schemas/Gpus"}
              borrowed: {const: true}
              stopping: {const: true}
              idle: {const: true, description: It has been warned for not using its GPUs}
              id: {type: integer}
              name: {type: string}
              user: {type: string}

    BookingRequest:
      examples: [{team: vision, gpus: 1, for: 8h}]
      type: object
      additionalProperties: false
      required: [team, gpus]
      properties:
        team: {type: string}
        gpus: {type: [integer, string], minimum: 1}
        model: {type: [string, "null"]}
        from: {$ref: "#/components/schemas/Moment"}
        until: {$ref: "#/components/schemas/Moment"}
        for: {$ref: "#/components/schemas/Duration"}
      oneOf: [{required: [until]}, {required: [for]}]
    Booking:
      type: object
      additionalProperties: false
      required: [id, by, from, until, team, gpus, model]
      properties:
        id: {type: [integer, "null"], description: Never reused. Null for one in the policy file.}
        by: {type: [string, "null"], description: The admin who made it}
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
        team: {type: string}
        gpus: {$ref: "#/components/schemas/Count"}
        model: {type: [string, "null"]}
    DrainRequest:
      examples: [{gpus: [0], for: 4h}]
      type: object
      additionalProperties: false
      properties:
        node:
          type: [string, "null"]
          description: A name or a pattern, needed if there are several
        gpus: {$ref: "#/components/schemas/Indexes"}
        from: {$ref: "#/components/schemas/Moment"}
        until: {$ref: "#/components/schemas/Moment"}
        for: {$ref: "#/components/schemas/Duration"}
    UndrainRequest:
      examples: [{gpus: [0]}]
      type: object
      additionalProperties: false
      properties:
        node:
          type: [string, "null"]
          description: A name or a pattern, needed if there are several and no `id` is given
        gpus: {$ref: "#/components/schemas/Indexes"}
        id: {type: [integer, string, "null"]}
    Indexes:
      type: [array, "null"]
      description: Without it, all the GPUs of the node
      minItems: 1
      items: {$ref: "#/components/schemas/Count"}
    Drain:
      type: object
      additionalProperties: false
      required: [id, by, from, until, node, gpu]
      properties:
        id: {type: [integer, "null"], description: Never reused. Null for one in the policy file.}
        by: {type: [string, "null"], description: The admin who made it}
        from: {$ref: "#/components/schemas/Time"}
        until: {type: [number, "null"], description: Null if it has no end}
        node: {type: string}
        gpu: {type: [integer, "null"], description: Null for the whole node}

    Pause:
      type: object
      additionalProperties: false
      required: [paused]
      properties:
        paused: {type: boolean}
    Reload:
      type: object
      additionalProperties: false
      required: [policy, changes, warnings]
      properties:
        policy: {type: string, description: The file's path}
        changes: {$ref: "#/components/schemas/Lines"}
        warnings: {$ref: "#/components/schemas/Lines"}
    PolicyInForce:
      type: object
      additionalProperties: false
      required: [source, refused, warnings, paused, teams, sections]
      properties:
        source: {type: [string, "null"], description: Where it comes from. Null if there is no policy.}
        refused: {type: [string, "null"], description: Why a newer one was not taken}
        warnings: {$ref: "#/components/schemas/Lines", description: Where it and the hardware disagree}
        paused: {type: boolean, description: Whether preemption is paused}
        teams:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, promises, terms, people]
            properties:
              name: {type: [string, "null"], description: Null for the terms of each user who is in no team}
              promises:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [pool, message]
                  properties:
                    pool: {type: [string, "null"], description: Where there are several}
                    message: {type: string}
              terms: {$ref: "#/components/schemas/Lines"}
              people:
                description: Its users, groups, leads and namespaces. Null unless the caller may see the team's jobs.
                type: [array, "null"]
                items: {type: string}
        sections:
          description: What holds for all teams
          type: array
          items:
            type: object
            additionalProperties: false
            required: [title, rules]
            properties:
              title: {type: string}
              rules:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [key, message]
                  properties:
                    key: {type: [string, "null"], description: The policy's key that sets it}
                    message: {type: string}
    PolicyProposal:
      examples: [{text: "teams: {vision: {guarantee: 100%}}"}]
      type: object
      additionalProperties: false
      required: [text]
      properties:
        text: {type: string, description: The policy}
        name: {type: string, description: For messages to call it by}
    PolicyDiff:
      type: object
      additionalProperties: false
      required: [teams, jobs, paused, warnings]
      properties:
        teams:
          description: Those of either policy
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, before, after, largest_job_shrinks]
            properties:
              name: {type: string}
              before: {$ref: "#/components/schemas/Promises"}
              after: {$ref: "#/components/schemas/Promises"}
              largest_job_shrinks: {type: boolean}
        jobs:
          description: Those that it would affect now
          type: array
          items:
            type: object
            additionalProperties: false
            required: [id, core, name, namespace, team, user, gpus, effect, message]
            properties:
              id: {type: integer}
              core:
                type: [integer, "null"]
                description: For an extra of an elastic job, the id of that job
              name: {type: [string, "null"]}
              namespace: {type: [string, "null"]}
              team: {type: string}
              user: {type: string}
              gpus: {$ref: "#/components/schemas/Gpus"}
              effect: {enum: [demoted, promoted, preempted, started, cannot-run]}
              message: {type: [string, "null"]}
        paused:
          type: boolean
          description: Whether preemption is paused, so that no job is preempted
        warnings: {$ref: "#/components/schemas/Lines", description: Where it and the hardware disagree}
    Promises:
      description: For each pool in which the team owns any. Null if the policy has no such team.
      type: [array, "null"]
      items:
        type: object
        additionalProperties: false
        required: [pool, gpus, largest_job, message]
        properties:
          pool: {type: string}
          gpus: {$ref: "#/components/schemas/Count"}
          largest_job:
            type: object
            additionalProperties: false
            required: [replicas, gpus]
            properties:
              replicas: {$ref: "#/components/schemas/Count"}
              gpus: {type: integer, description: Of each}
          message: {type: string, description: The same in words}
