import { isOpen } from '../../contract/actions.ts'
import type { YesonceError } from '../../contract/errors.ts'
import type { JsonObject } from '../../contract/json.ts'
import { WAIT_TOOL } from '../../contract/mcp.ts'
import type { Action } from '../../core/action.ts'
import { receiptId } from '../../core/ids.ts'
import { membersOf, objectOf } from '../../core/json-text.ts'
import { messageFor } from '../../core/message.ts'
import { structureWithWords } from './structure.ts'
import type { Answer } from './visit.ts'

/** Tool results are put together as text, so that the numbers in them keep every digit. */

const textBlock = (text: string): string => JSON.stringify({ type: 'text', text })

const ONLY_FLAGGED = 'The call succeeded. This result is flagged as an error only so that you read this note.'

function metaOf(action: Action): [string, string] {
  const { id, status, approved_by, dispatched_at, settled_at } = action
  const receipt_id = dispatched_at !== undefined && settled_at !== undefined ? receiptId(id) : undefined
  return ['yesonce/action', JSON.stringify({ action_id: id, status, approved_by, receipt_id })]
}

/** What the gateway has to tell the model. */
function wordsFor(action: Action): string {
  const lines = [messageFor(action)]
  if (action.original_arguments) lines.push(`"arguments": ${JSON.stringify(action.arguments)}`)
  if (action.truncated) lines.push("The result was over the gateway's size limit and is cut.")
  if (isOpen(action.status)) {
    const call = `Call ${WAIT_TOOL} with {"action_id":"${action.id}"} until it gives the outcome.`
    lines.push(`This is not a failure. ${call} Do not make the call again, or report it as done.`)
  } else {
    lines.push(`Action ${action.id}: ${action.status}.`)
  }
  return lines.join('\n')
}

function needsWords(action: Action): boolean {
  const { truncated, original_arguments, settlement, decisions } = action
  return Boolean(truncated || original_arguments || settlement || decisions.some(({ message }) => message))
}

/** Adds the gateway's words to the members of a server's result, wherever a model may look. */
function addWords(members: Map<string, string>, action: Action, schema: JsonObject | undefined): void {
  const content = members.get('content')?.startsWith('[') ? (members.get('content') as string) : '[]'
  const blocks = [content.slice(1, -1).trim()]
  let words = wordsFor(action)
  const structure = members.get('structuredContent')
  if (structure) {
    const texts = (JSON.parse(content) as (JsonObject | null)[]).map((block) => block?.text)
    const told = structureWithWords(structure, words, schema, texts)
    if (told) members.set('structuredContent', told)
    else if (action.original_arguments) {
      // A model that never hears of an edit reports a call that was not made.
      members.delete('structuredContent')
      blocks.push(textBlock(structure))
      if (schema && action.status === 'executed') words += `\n${ONLY_FLAGGED}`
    }
  }
  members.set('content', `[${[...blocks, textBlock(words)].filter(Boolean).join(',')}]`)
}

/** The server's own result or error. Only what a person did to the call, or a cut, is added. */
function serverResult(action: Action, result: string, schema: JsonObject | undefined): Answer | undefined {
  const isUntouched = !needsWords(action)
  if (isUntouched && action.status === 'executed' && action.decisions.length === 0) return { result }
  const members = new Map(membersOf(result))
  const error = action.status === 'failed' && !members.has('isError') ? members.get('error') : undefined
  if (error) return isUntouched ? { error } : undefined
  if (isUntouched && action.decisions.length === 0) return { result }
  if (!isUntouched) addWords(members, action, schema)
  if (schema && !members.has('structuredContent')) members.set('isError', 'true')
  members.set('_meta', objectOf(new Map([...membersOf(members.get('_meta') ?? '{}'), metaOf(action)])))
  return { result: objectOf(members) }
}

/**
 * The action as a tool's result. If the tool has an output `schema`, clients throw on any
 * result without structured content unless it is marked as an error. An error never has structured content,
 * which older clients would check against that schema.
 */
export function toolResultOf(action: Action, schema?: JsonObject): Answer {
  const { result, status, kind } = action
  const passed = kind === 'mcp' && result !== undefined && serverResult(action, result, schema)
  if (passed) return passed
  const isDone = status === 'executed' || (status === 'answered' && kind === 'ask')
  const blocks = result === undefined ? [] : [textBlock(result)]
  if (status !== 'executed' || result === undefined || needsWords(action))
    blocks.push(textBlock(wordsFor(action)))
  const members: [string, string][] = [['content', `[${blocks.join(',')}]`]]
  if (!isDone || schema) members.push(['isError', 'true'])
  else if (result?.startsWith('{')) {
    const told = needsWords(action) ? structureWithWords(result, wordsFor(action)) : undefined
    members.push(['structuredContent', told ?? result])
  }
  return { result: objectOf([...members, ['_meta', objectOf([metaOf(action)])]]) }
}

/** A refusal that the model should read, and may be able to put right. */
export function refusalResult({ code, message }: YesonceError): Answer {
  const content = [{ type: 'text', text: `${message} (${code})` }]
  return { result: JSON.stringify({ content, isError: true, _meta: { 'yesonce/error': code } }) }
}
