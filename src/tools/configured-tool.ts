import type { ToolEntry } from '../config/tool-schema.ts'
import type { JsonObject } from '../contract/json.ts'
import type { Outcome } from '../core/action.ts'
import { hashOf } from '../core/hash.ts'
import type { Mechanics, ToolContext } from './context.ts'
import { httpTool } from './http/http-tool.ts'
import { proxyTool } from './http/proxy-tool.ts'
import { processTool } from './process/process-tool.ts'
import type { Dispatch, Tool } from './types.ts'

const QUESTION: JsonObject = {
  type: 'object',
  properties: { question: { type: 'string', description: 'What the person should answer or do.' } },
}

function notRunHere(inputSchema: JsonObject): Mechanics {
  return { inputSchema, isIdempotent: () => false, vet: () => undefined, preview: () => null }
}

function mechanicsOf(entry: ToolEntry, context: ToolContext): Mechanics | undefined {
  if (entry.http) return httpTool(entry.http, entry.input !== undefined, context)
  if (entry.proxy) return proxyTool(entry.proxy, context)
  if (entry.process) return processTool(entry.process, context)
  if (entry.caller) return notRunHere({ type: 'object' })
  if (entry.ask) return notRunHere(QUESTION)
  return undefined
}

/** Undefined for an entry that only classifies tools defined elsewhere. */
export function configuredTool(name: string, entry: ToolEntry, context: ToolContext): Tool | undefined {
  const mechanics = mechanicsOf(entry, context)
  if (!mechanics) return undefined
  const { http, proxy, process, caller, ask, input } = entry
  const { send, vet, preview } = mechanics

  /** A kind of tool throws only while it builds the call; once that is under way, it resolves. */
  function sendSafely(dispatch: Dispatch): Promise<Outcome> {
    try {
      return (send as NonNullable<typeof send>)(dispatch)
    } catch (error) {
      const detail = context.scrub(`Nothing was sent: ${(error as Error).message}`)
      return Promise.resolve({ status: 'failed', detail })
    }
  }

  return {
    name,
    definition: hashOf({ http, proxy, process, caller, ask, input }),
    description: entry.description ?? entry.summary ?? entry.reason,
    inputSchema: input ?? mechanics.inputSchema,
    isIdempotent: mechanics.isIdempotent,
    vet,
    // An old action's arguments may not fit the tool as it is defined today.
    preview: (args) => (vet(args) ? null : preview(args)),
    send: send && sendSafely,
  }
}
