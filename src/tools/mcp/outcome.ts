import { isJsonObject, type JsonObject } from '../../contract/json.ts'
import type { Outcome } from '../../core/action.ts'
import { isTooDeep, membersOf, objectOf } from '../../core/json-text.ts'
import { cut } from '../capture.ts'
import type { ToolContext } from '../context.ts'
import type { Reply } from './rpc.ts'

/** They belong to one hop of the stateless revision, not to the result. */
const HOP_MEMBERS = new Set(['resultType', 'ttlMs', 'cacheScope'])

export function withoutHopMembers(json: string, value: JsonObject): string {
  if (!Object.keys(value).some((key) => HOP_MEMBERS.has(key))) return json
  return objectOf(membersOf(json).filter(([key]) => !HOP_MEMBERS.has(key)))
}

export function needsInput({ resultType }: JsonObject): boolean {
  return resultType !== undefined && resultType !== 'complete'
}

/** Still an MCP result: the text of its text blocks if it has any, or else the start of its JSON. */
function cutResult(json: string, isError: boolean, limit: number): string {
  const { content } = JSON.parse(json) as JsonObject
  const blocks = Array.isArray(content) ? content.filter(isJsonObject) : []
  const text = blocks.map((block) => (typeof block.text === 'string' ? block.text : '')).join('\n')
  return JSON.stringify({
    content: [{ type: 'text', text: cut(text.trim() ? text : json, limit) }],
    isError: isError || undefined,
  })
}

export function outcomeOf(reply: Reply, server: string, { scrub, resultBytes }: ToolContext): Outcome {
  if ('cause' in reply) {
    const detail = {
      unsent: `Nothing was sent to the server ${server}: ${reply.cause}.`,
      refused: `The server ${server} turned the call away: ${reply.cause}.`,
      lost: `The call was sent to the server ${server}, but ${reply.cause}.`,
    }[reply.kind]
    return { status: reply.kind === 'lost' ? 'lost' : 'failed', detail: scrub(detail) }
  }
  if (needsInput(reply.value)) {
    return {
      status: 'failed',
      detail: `The server ${server} asked for more input, which yesonce does not pass on.`,
    }
  }
  const isError = reply.kind === 'error' || reply.value.isError === true
  const result = scrub(
    reply.kind === 'error' ? `{"error":${reply.json}}` : withoutHopMembers(reply.json, reply.value),
  )
  const outcome: Outcome = isError
    ? { status: 'failed', detail: `The server ${server} answered with an error.`, result }
    : { status: 'executed', result }
  if (Buffer.byteLength(result) <= resultBytes && !isTooDeep(result)) return outcome
  return { ...outcome, result: cutResult(result, isError, resultBytes), truncated: true }
}
