import type { RUN_ENDINGS, Usage } from '../contract/runs.ts'
import type { Requester } from './action.ts'

/** One piece of an agent's work. Its id is the agent's own choice. */
export interface Run {
  agent: string
  id: string
  created_at: number
  requester: Requester | null
  user_request?: string | undefined
  /** Untrusted content has reached it. This never clears. */
  untrusted: boolean
  deadline: number | null
  usage: Usage
  ending?: {
    status: (typeof RUN_ENDINGS)[number] | 'stopped'
    at: number
    by: string
    summary?: string | undefined
  }
}

export function newRun(agent: string, id: string, now: number): Run {
  const usage = { model_calls: 0, input_tokens: 0, output_tokens: 0, cost: 0 }
  return { agent, id, created_at: now, requester: null, untrusted: false, deadline: null, usage }
}

export function hasEnded(run: Run, now: number): boolean {
  return run.ending !== undefined || (run.deadline !== null && now >= run.deadline)
}

/** An agent's name holds no slash, so this is unambiguous. */
export function runKey(agent: string, id: string): string {
  return `${agent}/${id}`
}
