import { identifier, isOpen } from '../../contract/actions.ts'
import { YesonceError } from '../../contract/errors.ts'
import { isJsonObject, type JsonObject } from '../../contract/json.ts'
import { HISTORY_TOOL, RPC_ERROR, WAIT_TOOL } from '../../contract/mcp.ts'
import type { Action } from '../../core/action.ts'
import { isUnsent } from '../../core/step.ts'
import { isServed, outputSchemaOf } from '../../gateway/mcp/catalog.ts'
import { withdraw } from '../../gateway/mcp/held-calls.ts'
import { propose } from '../../gateway/propose.ts'
import { readAction } from '../../gateway/read.ts'
import { markDelivered } from '../../gateway/repeats.ts'
import { waitFor } from '../../gateway/wait.ts'
import { validate } from '../input.ts'
import { history, waitSchema } from './own-tools.ts'
import { reportProgress } from './progress.ts'
import { refusalResult, toolResultOf } from './results.ts'
import { RpcError } from './rpc-error.ts'
import { type Answer, type Asked, extrasOf } from './visit.ts'

/** A call that waits for nobody is held this long even if `mcp.hold` is shorter. */
const HOLD_UNGATED = 45_000
/** A timer overflows at 24 days. */
const LONGEST_HOLD = 86_400_000

/** Holds the request until the action settles, the hold ends or the client leaves. */
async function hold(
  asked: Asked,
  from: Action,
  isOwnCall: boolean,
): Promise<{ action: Action; isCancelled: boolean }> {
  const { gateway, responder, cancellations } = asked
  const configured = Math.min(gateway.loaded.config.mcp.hold, LONGEST_HOLD)
  const wait = waitFor(
    gateway,
    from,
    from.verdict.approval === 'before_call' ? configured : Math.max(configured, HOLD_UNGATED),
  )
  let isCancelled = false
  const stopListening = cancellations.listen(asked, isOwnCall ? from : undefined, () => {
    isCancelled = true
    wait.stop()
  })
  if (responder.isOver) wait.stop()
  responder.raw.once('close', wait.stop)
  const stopReporting = reportProgress(asked, from)
  const action = await wait.action
  stopReporting()
  stopListening()
  return { action, isCancelled }
}

/** `isOwnCall` is false for a wait. Cancelling a call cancels its action, unless another request is held for it. */
async function outcomeOf(asked: Asked, from: Action, isOwnCall: boolean): Promise<Answer | undefined> {
  const { gateway, responder, cancellations } = asked
  let action = from
  if (isOpen(from.status)) {
    const release = cancellations.hold(from.id)
    const held = await hold(asked, from, isOwnCall)
    const wasLast = release()
    action = held.action
    if (held.isCancelled) {
      if (isOwnCall && wasLast && isUnsent(action)) await withdraw(gateway, asked.caller, action.id)
      return undefined
    }
  }
  if (action.verdict.approval === 'before_call' && !responder.isOver) {
    responder.raw.once('finish', () => markDelivered(gateway, [action]))
  }
  return toolResultOf(action, isOwnCall ? outputSchemaOf(gateway, action.tool) : undefined)
}

async function proposeCall(asked: Asked, name: string, args: JsonObject): Promise<Action> {
  const { gateway, caller, server } = asked
  const tool = validate(identifier, server === undefined ? name : `${server}__${name}`, "The tool's name")
  const unknown = (): RpcError =>
    new RpcError(RPC_ERROR.invalidParams, `Unknown tool: ${name}. tools/list gives those you may call.`)
  if (!isServed(gateway, tool)) throw unknown()
  const { idempotency_key: idempotencyKey, ...extras } = extrasOf(asked)
  try {
    return await propose(gateway, caller, { tool, arguments: args, ...extras }, { idempotencyKey })
  } catch (error) {
    throw error instanceof YesonceError && error.code === 'unknown_tool' ? unknown() : error
  }
}

/** Undefined if the client cancelled, and so expects no answer. */
export async function callTool(asked: Asked): Promise<Answer | undefined> {
  const { name, arguments: args = {} } = asked.message.params
  if (typeof name !== 'string' || !isJsonObject(args)) {
    throw new RpcError(RPC_ERROR.invalidParams, 'tools/call takes a "name" and an object of "arguments".')
  }
  try {
    if (name === HISTORY_TOOL) return await history(asked, args)
    if (name !== WAIT_TOOL) return await outcomeOf(asked, await proposeCall(asked, name, args), true)
    const { action_id } = validate(waitSchema, args, 'The input')
    return await outcomeOf(asked, await readAction(asked.gateway, asked.caller, action_id), false)
  } catch (error) {
    if (error instanceof YesonceError) return refusalResult(error)
    throw error
  }
}
