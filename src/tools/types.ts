import type { JsonObject } from '../contract/json.ts'
import type { Outgoing } from '../contract/tools.ts'
import type { Outcome } from '../core/action.ts'

export interface Objection {
  /** `invalid` is refused as `invalid_arguments`; `denied` becomes a recorded denial. */
  kind: 'invalid' | 'denied'
  detail: string
}

export interface Dispatch {
  actionId: string
  arguments: JsonObject
  /** Milliseconds. */
  timeout: number
}

/** The mechanics of one tool. Whether a call may be made is decided elsewhere. */
export interface Tool {
  name: string
  /** A hash of all that decides what a call does: URL, headers, command, schema, MCP description. */
  definition: string
  description: string
  /** The entry's `input`, the server's own schema, or one made from the placeholders. */
  inputSchema: JsonObject
  /** Safe to send twice unless the entry says otherwise, as a GET is. */
  isIdempotent(args: JsonObject): boolean
  vet(args: JsonObject): Objection | undefined
  /** Null for a tool that the gateway does not run. */
  preview(args: JsonObject): Outgoing | null
  /** Sends once, never throws, and scrubs secrets from the outcome. Absent for `caller` and `ask`. */
  send?: ((dispatch: Dispatch) => Promise<Outcome>) | undefined
  /** Present for a tool of an MCP server. */
  mcp?: { server: McpServer; offer: Offer } | undefined
}

/** A tool as its MCP server describes it. */
export interface Offer {
  /** The server's own name for it. */
  name: string
  descriptor: JsonObject
  /** A hash of the descriptor. */
  pin: string
}

/** A server's answer as JSON text, with secrets scrubbed. */
export type Relayed = { result: string } | { error: string }

export interface McpServer {
  readonly name: string
  /** By the server's own names, as last seen. Undefined until the server first answers. */
  readonly offers: ReadonlyMap<string, Offer> | undefined
  readonly capabilities: JsonObject
  /** Why the server cannot be used right now, if it cannot. */
  readonly trouble: string | undefined
  /** For reads of resources and prompts. Calls go through `Tool.send`. */
  relay(method: string, params: JsonObject): Promise<Relayed>
  /** Hears the progress of an action's call, until the returned function is called. */
  watchProgress(actionId: string, listener: (progress: JsonObject) => void): () => void
}

export interface Toolbox {
  get(name: string): Tool | undefined
  /** In a stable order. */
  list(): Tool[]
  servers: ReadonlyMap<string, McpServer>
  /** Calls `listener` whenever a server's tools have changed, until the toolbox closes. */
  onChange(listener: () => void): void
  /** Lets calls under way finish first. */
  close(): Promise<void>
}
