/** A name may follow anything, such as the star of a glob or the `prod` of `prod.env`. */
const SECRET_PATH = String.raw`(?i)\\.(env|envrc|ssh|aws|azure|gnupg|kube|docker|netrc|npmrc|pypirc|pgpass|pem|key|p12|pfx|tfstate)\\b|\\bid_(rsa|ecdsa|ed25519)|credentials|/environ\\b|\\.config.(gh|gcloud)\\b|\\.(claude|mcp)\\.json|\\.claude.settings|yesonce\\.db`
const CONTROL_PATH = String.raw`(?i)(^|[/\\\\])(\\.claude|\\.mcp\\.json|yesonce\\.yaml|yesonce[/\\\\]claude-)`

const QUIET_TOOLS = [
  'AskUserQuestion',
  'EnterPlanMode',
  'ExitPlanMode',
  'TaskCreate',
  'TaskGet',
  'TaskList',
  'TaskUpdate',
  'TodoWrite',
  'ToolSearch',
]

export const STARTER_POLICY = String.raw`# A starter policy for coding agents. "yesonce check" validates it and runs the tests at its end.
# A call with approval "none" is logged and still faces the agent's own permission prompts.

people:
  me: { roles: [admin] }

agents:
  claude: { owner: me, tools: ["*"] }

tools:
  "*":
    caller: true
    approval: before_call
    reason: Nobody has classified this tool.

  Bash:
    caller: true
    input: { type: object, required: [command], properties: { command: { type: string } } }
    summary: Run {command}
    risks: [irreversible, egress]
    approval: before_call
    reason: A command can do anything that you can.
    rules:
      # shell_words() fails on anything but one plain command, such as a chain, a pipe or a substitution,
      # and a rule that fails lets nothing through.
      - name: looks-only
        when: >-
          [["pwd"], ["ls"], ["git", "status"], ["git", "diff"], ["git", "log"], ["git", "show"]]
            .exists(start, shell_words(args.command).startsWith(start))
          && shell_words(args.command).all(word,
            !word.startsWith("-") || word.matches("^(-[alhsp1]+|-n?[0-9]*|--(stat|oneline|short|cached|staged|name-only)?)$"))
          && !shell_words(args.command).exists(word,
            word.matches("^([A-Za-z]:)?[/\\\\]|(^|[/\\\\:])\\.\\.([/\\\\]|$)") || word.matches("${SECRET_PATH}"))
        approval: none
      - name: force-push
        when: args.command.matches("\\bgit\\b.*\\bpush\\b.*\\s(--force|-f)(\\s|$)")
        approval: deny
        reason: A forced push can destroy other people's work.
    limits:
      - { name: runaway, max: 120, per: 1m, then: before_call }

  Read:
    caller: true
    input: { type: object, required: [file_path], properties: { file_path: { type: string } } }
    summary: Read {file_path}
    idempotent: true
    approval: none
    reason: Read-only.
    rules:
      - name: secrets
        when: args.file_path.matches("${SECRET_PATH}")
        approval: before_call
        reason: This file may hold credentials.

  Grep:
    caller: true
    input: { type: object, properties: { path: { type: string }, glob: { type: string } } }
    idempotent: true
    approval: none
    reason: Read-only.
    rules:
      - name: secrets
        when: >-
          ((has(args.path) ? args.path : "") + " " + (has(args.glob) ? args.glob : ""))
            .matches("${SECRET_PATH}")
        approval: before_call
        reason: These files may hold credentials.

  Glob: { caller: true, idempotent: true, approval: none, reason: Lists names only. }

${['Write', 'Edit']
  .map(
    (tool) => `  ${tool}:
    caller: true
    input: { type: object, required: [file_path], properties: { file_path: { type: string } } }
    summary: ${tool} {file_path}
    approval: before_call
    reason: Changes a file.
    rules:
      - name: own-controls
        when: args.file_path.matches("${CONTROL_PATH}")
          && !args.file_path.matches("/[.]claude/plans/[^/]+[.]md$")
        approval: deny
        reason: An agent does not change its own settings or this policy.
`,
  )
  .join('\n')}
  WebSearch: { caller: true, idempotent: true, untrusted: true, approval: after_call, reason: The query leaves. }
  WebFetch:
    caller: true
    summary: Fetch {url}
    idempotent: true
    untrusted: true
    risks: [egress]
    approval: before_call
    reason: A URL can carry data out.

  Agent:
    caller: true
    idempotent: true
    approval: none
    reason: A subagent's own calls come through the hook too.
    rules:
      - name: elsewhere
        when: has(args.isolation)
        approval: before_call
        reason: This creates a work tree, or starts an agent on another machine, where the hook does not run.

  # These act only on the conversation.
${QUIET_TOOLS.map((tool) => `  ${tool}: { caller: true, idempotent: true, approval: none, reason: No outside effect. }`).join('\n')}

tests:
  - { tool: Bash, arguments: { command: git status --short }, expect: none }
  - { tool: Bash, arguments: { command: git status; rm -rf build }, expect: before_call }
  - { tool: Bash, arguments: { command: git diff --output=notes.txt }, expect: before_call }
  - { tool: Bash, arguments: { command: "git show HEAD:.env" }, expect: before_call }
  - { tool: Bash, arguments: { command: git push --force origin main }, expect: deny }
  - { tool: Read, arguments: { file_path: /app/src/index.ts }, expect: none }
  - { tool: Read, arguments: { file_path: /app/.env }, expect: before_call }
  - { tool: Grep, arguments: { pattern: TODO }, expect: none }
  - { tool: Grep, arguments: { pattern: KEY, glob: "*.env" }, expect: before_call }
  - { tool: Agent, arguments: { prompt: Fix it., isolation: remote }, expect: before_call }
  - { tool: Write, arguments: { file_path: /app/README.md }, expect: before_call }
  - { tool: Edit, arguments: { file_path: /app/.claude/settings.json }, expect: deny }
  - { tool: mcp__github__merge_pull_request, expect: before_call }`
