import { isJsonObject, type JsonObject } from '../../contract/json.ts'
import type { Action } from '../../core/action.ts'
import type { Asked } from './visit.ts'

const HEARTBEAT = 5000

/**
 * Keeps a held request alive, and tells a client that asked for progress what it waits for: first a person,
 * then the server, whose own progress is passed on. Returns a function that stops it.
 */
export function reportProgress({ gateway, message, responder }: Asked, action: Action): () => void {
  const meta = message.params._meta
  const progressToken = isJsonObject(meta) ? meta.progressToken : undefined
  const isGated = action.verdict.approval === 'before_call'
  let beats = 0
  let reached = Number.NEGATIVE_INFINITY
  let serverHasBegun = false

  function report(progress: number, total?: number, text?: string): void {
    // The protocol wants each report higher than the last.
    if (progress <= reached) return
    reached = progress
    responder.notify('notifications/progress', { progressToken, progress, total, message: text })
  }

  function beat(): void {
    if (progressToken === undefined || !isGated || serverHasBegun) responder.keepAlive()
    else report(beats++, undefined, `Waiting for a person's decision on ${action.id}, or for its outcome.`)
  }

  function passOn({ progress, total, message: text }: JsonObject): void {
    if (typeof progress !== 'number') return
    serverHasBegun = true
    report(
      beats + progress,
      typeof total === 'number' ? beats + total : undefined,
      typeof text === 'string' ? text : undefined,
    )
  }

  const timer = setInterval(beat, HEARTBEAT)
  if (progressToken === undefined) return () => clearInterval(timer)
  if (action.status === 'pending_approval') beat()
  const unwatch = gateway.toolbox.get(action.tool)?.mcp?.server.watchProgress(action.id, passOn)
  return () => {
    clearInterval(timer)
    unwatch?.()
  }
}
