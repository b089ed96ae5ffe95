import type { ToolEntry } from '../config/tool-schema.ts'
import type { JsonObject } from '../contract/json.ts'
import type { Reason, ToolKind } from '../contract/verdict.ts'
import type { Escalation, Requester } from '../core/action.ts'
import type { Directory } from '../core/people.ts'
import type { Verdict } from '../core/verdict.ts'

export interface Call {
  arguments: JsonObject
  agent: string
  requester: Requester | null
  run: { id: string | null; untrusted: boolean }
  now: number
}

/** What a call would add to one limit. */
export interface LimitProbe {
  /** The limit's key in `Facts.limitTotals`. */
  name: string
  /** A short key of the tool entry, the limit and its `by`, stable across reloads. Null if `by` failed. */
  bucket: string | null
  /** Null if `sum` failed or is not a number of zero or more. */
  amount: number | null
  /** The window, in milliseconds. */
  per: number
}

/** What the gateway knows and the file does not. */
export interface Facts {
  directory: Directory
  /** With this call included. Null counts as exceeded; a limit that is missing is newer than the call. */
  limitTotals: Readonly<Record<string, number | null>>
  /** Each raises the verdict to at least its `approval`, by the tool's approvers if nothing else asks. */
  floors: readonly Reason[]
  /** Those whom a waiting action has been escalated to count among who could approve it. */
  escalations?: Escalation[] | undefined
}

/** The policy of one tool name. */
export interface ToolPolicy {
  name: string
  kind: ToolKind
  /** Its exact entry, the strictest matching pattern, or the default for a server's unclassified tool. */
  entry: ToolEntry
  /** What is wrong with the arguments by the entry's `input`, if anything. */
  checkInput(args: JsonObject): string | undefined
  probeLimits(call: Call): LimitProbe[]
  /** Covers grants, rules, limits, floors and whether anybody is left who could approve. */
  judge(call: Call, facts: Facts): Verdict
}

export interface Policy {
  /** Defined for every configured tool and for any `SERVER__TOOL` of a configured server. */
  tool(name: string): ToolPolicy | undefined
  isGranted(agent: string, tool: string): boolean
}
