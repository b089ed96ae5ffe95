import { Target } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ActionView, Status } from '../../../src/contract/actions.ts'
import { Decisions } from '../actions/Decisions.tsx'
import { STATUS } from '../actions/Status.tsx'
import { Text } from '../text/Text.tsx'
import { Callout } from '../ui/Callout.tsx'
import { Disclosure } from '../ui/Disclosure.tsx'

const OUTCOMES: Record<Exclude<Status, 'pending_approval'>, string> = {
  approved: 'Approved, and not yet sent.',
  executing: 'The call is being made.',
  executed: 'The call was made, once.',
  failed: 'The call failed.',
  outcome_unknown: 'The call was sent, and nobody knows whether it took effect. It will not be sent again.',
  rejected: 'Rejected. Nothing ran.',
  answered: 'The agent has its answer.',
  expired: 'It expired. Nothing ran.',
  cancelled: 'It was cancelled. Nothing ran.',
  denied: 'The policy denied it. Nothing ran.',
}

/** Any other flaw is the name of one of the team's templates. */
const FLAWS = new Map([
  ['amount', 'The amount.'],
  ['recipient', 'The recipient.'],
  ['instruction', 'An instruction was planted in the evidence.'],
])

export function Outcome({ action }: { action: ActionView }): ReactNode {
  const { status, drill, decisions } = action
  if (drill) {
    return (
      <Callout
        tone={drill.caught ? 'good' : 'warn'}
        icon={Target}
        title={
          drill.caught ? 'This was a drill, and it was caught.' : 'This was a drill, and it got through.'
        }
      >
        <p>
          <strong>What was wrong:</strong> <Text>{FLAWS.get(drill.flaw) ?? drill.flaw}</Text>
        </p>
        <p>
          <strong>What gave it away:</strong> <Text>{drill.giveaway}</Text>
        </p>
        <p>Nothing was sent: a drill can never run.</p>
      </Callout>
    )
  }
  if (status === 'pending_approval') {
    // A bare yes is already listed beside who must still approve.
    const notable = decisions.filter(({ type, message }) => type !== 'approve' || message)
    return (
      notable.length > 0 && (
        <Callout tone="accent">
          <Decisions decisions={notable} />
        </Callout>
      )
    )
  }
  return (
    <Callout tone={STATUS[status].tone} icon={STATUS[status].icon} title={OUTCOMES[status]}>
      <Decisions decisions={decisions} />
      <Disclosure summary="What the agent is told">
        <Text>{action.message}</Text>
      </Disclosure>
    </Callout>
  )
}
