name: Writ
description: Guards a coding agent in this job. It denies what would need a person, and reports its decisions in the job's summary.
branding:
  icon: shield
  color: gray-dark

inputs:
  agent:
    description: The agents that later steps start, as `writ init --host` names them, separated by spaces.
    required: true
  request:
    description: >-
      What the agent is to do, in plain words. Only this counts as your word: the agent's prompt is outside text.
      Never put an issue's or a comment's text here.
    required: false
  policy:
    description: A policy file that holds as your own. Take it from a branch that you trust, not from the pull request.
    required: false
  otlp:
    description: An OpenTelemetry collector that gets the decisions when the job ends.
    required: false

runs:
  using: node24
  main: action/main.mjs
  post: action/post.mjs
