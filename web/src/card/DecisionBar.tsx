import { Check, Fingerprint, Pencil, Send, X } from 'lucide-react'
import { type MouseEvent, type ReactNode, useState } from 'react'
import type { ActionView } from '../../../src/contract/actions.ts'
import type { Card } from '../../../src/contract/inbox/card.ts'
import type { DecisionType } from '../../../src/contract/verdict.ts'
import { EditDialog } from '../edit/EditDialog.tsx'
import { Button } from '../ui/Button.tsx'
import { Failure } from '../ui/Callout.tsx'
import { useDecide } from './decide.ts'
import type { Acknowledgement } from './Flags.tsx'
import { Hint } from './Hint.tsx'

interface Props {
  card: Card
  acknowledgement: Acknowledgement
  /** The arguments changed while the card was open, and the reader has not yet said that they saw it. */
  changed: boolean
  unread: boolean
  onDecided: (action: ActionView) => void
}

export function DecisionBar({ card, acknowledgement, changed, unread, onDecided }: Props): ReactNode {
  const { action, you } = card
  const [message, setMessage] = useState('')
  const [editing, setEditing] = useState<string | null>(null)
  const decide = useDecide(action, onDecided)
  const offers = (type: DecisionType): boolean =>
    action.allowed_decisions.includes(type) && (type === 'reject' ? you.can_reject : you.can_decide)
  const send = (type: DecisionType) => (event: MouseEvent) => {
    // The second half of a double click was aimed at whatever stood here before.
    if (event.detail <= 1) decide.mutate({ type, message, acknowledged: acknowledgement.ids })
  }
  const asks = offers('respond') && !offers('approve')
  const prompt = asks ? 'Your answer' : 'Reason or note for the agent (optional)'
  const unticked = offers('approve') ? acknowledgement.missing : 0

  return (
    <>
      <Failure error={decide.error} />
      {!you.can_decide && you.why_not && <p className="muted small">{you.why_not}</p>}
      <Hint changed={changed} unticked={unticked} unread={unread} />
      <div className="decision">
        <textarea
          className="input"
          rows={1}
          maxLength={20_000}
          aria-label={prompt}
          placeholder={prompt}
          value={message}
          onChange={(event) => setMessage(event.target.value)}
        />
        <div className="decision-buttons">
          {offers('reject') && (
            <Button large icon={X} disabled={decide.isPending} onClick={send('reject')}>
              Reject
            </Button>
          )}
          {offers('edit') && (
            <Button large icon={Pencil} disabled={decide.isPending} onClick={() => setEditing(action.digest)}>
              Edit
            </Button>
          )}
          {offers('respond') && (
            <Button
              large
              variant={asks ? 'primary' : 'plain'}
              icon={Send}
              disabled={decide.isPending || changed || !message.trim()}
              onClick={send('respond')}
            >
              Respond
            </Button>
          )}
          {offers('approve') && (
            <Button
              large
              variant="primary"
              icon={action.requires_passkey ? Fingerprint : Check}
              disabled={decide.isPending || changed || unticked > 0}
              onClick={send('approve')}
            >
              Approve
            </Button>
          )}
        </div>
      </div>
      {editing === action.digest && (
        <EditDialog card={card} message={message} onDecided={onDecided} onClose={() => setEditing(null)} />
      )}
    </>
  )
}
