import type { ReactNode } from 'react'
import type { Outgoing } from '../../../src/contract/tools.ts'
import { Arguments } from '../text/Arguments.tsx'
import { Code } from '../text/Code.tsx'

export function OutgoingCall({ outgoing }: { outgoing: Outgoing }): ReactNode {
  if (outgoing.kind !== 'http') {
    const { kind: _, ...call } = outgoing
    return <Arguments value={call} />
  }
  const headers = Object.entries(outgoing.headers).map(([name, value]) => `${name}: ${value}`)
  return (
    <div className="request">
      <Code>{[`${outgoing.method} ${outgoing.url}`, ...headers].join('\n')}</Code>
      {outgoing.body !== null && <Code>{outgoing.body}</Code>}
    </div>
  )
}
