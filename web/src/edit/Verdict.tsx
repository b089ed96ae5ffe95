import type { ReactNode } from 'react'
import type { Preview } from '../../../src/contract/inbox/card.ts'
import { OutgoingCall } from '../card/OutgoingCall.tsx'
import { Reasons } from '../card/Reasons.tsx'
import { describeSeats } from '../card/seats.ts'
import { Text } from '../text/Text.tsx'
import { Callout } from '../ui/Callout.tsx'
import { Disclosure } from '../ui/Disclosure.tsx'

/** What the policy makes of an edit, before it is sent. */
export function Verdict({ preview }: { preview: Preview }): ReactNode {
  if (preview.problem !== null) {
    return (
      <Callout tone="bad" role="alert" title="This edit cannot be sent.">
        <Text>{preview.problem}</Text>
      </Callout>
    )
  }
  return (
    <Callout tone="accent" role="status" title={<Text>{preview.summary}</Text>}>
      <p>
        {preview.open_seats.length === 0
          ? 'Your edit counts as your approval, and the call goes out at once.'
          : `It will still need approval from ${describeSeats(preview.open_seats)}.`}
      </p>
      <div className="muted small">
        <Reasons reasons={preview.reasons} />
      </div>
      {preview.outgoing && (
        <Disclosure summary="The request as it would go out">
          <OutgoingCall outgoing={preview.outgoing} />
        </Disclosure>
      )}
    </Callout>
  )
}
