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
}

export interface Toolbox {
  get(name: string): Tool | undefined
  /** In a stable order. */
  list(): Tool[]
  /** Lets calls under way finish first. */
  close(): Promise<void>
}
