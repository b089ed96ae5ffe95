import { type Listener, listen } from '../rig/http.ts'
import type { Random } from './random.ts'

export interface Call {
  order: string
  amount: number
  actionId: string
  /** The approvals that had been sent when the call arrived, as `PERSON AMOUNT`. */
  yeses: string[]
}

export interface Upstream extends Listener {
  /** Every call that took effect. This is the judge. */
  journal: Call[]
  /** Runs once, between the next call's taking effect and its answer. */
  onNextCall: (() => void) | undefined
}

/** It commits every call, and then now and again drops the connection, fails or dawdles. */
export async function startUpstream(random: Random, yesesOf: (order: string) => string[]): Promise<Upstream> {
  const upstream: Upstream = {
    journal: [],
    onNextCall: undefined,
    ...(await listen((body, response, request) => {
      const { order, amount } = JSON.parse(body)
      const actionId = String(request.headers['idempotency-key']).replaceAll('"', '')
      upstream.journal.push({ order, amount, actionId, yeses: [...yesesOf(order)] })
      upstream.onNextCall?.()
      upstream.onNextCall = undefined
      const luck = random.next()
      if (luck < 0.003) response.destroy()
      else if (luck < 0.006) response.writeHead(502).end('{}')
      else if (luck < 0.1) setTimeout(() => response.end('{}'), 20)
      else response.end('{}')
    })),
  }
  return upstream
}
