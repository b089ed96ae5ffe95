import { Check, Flag, Undo2, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useLocation } from 'wouter'
import type { ActionView } from '../../../src/contract/actions.ts'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { post } from '../api/client.ts'
import { useChange } from '../api/queries.ts'
import { actionLink } from '../lib/links.ts'
import { Arguments } from '../text/Arguments.tsx'
import { Text } from '../text/Text.tsx'
import { Button } from '../ui/Button.tsx'
import { Failure } from '../ui/Callout.tsx'
import { ConfirmButton } from '../ui/Confirm.tsx'
import { toast } from '../ui/Toasts.tsx'

const SETTLEMENTS = [
  { status: 'failed', caption: 'It did not happen', icon: X },
  { status: 'executed', caption: 'It happened', icon: Check },
]

export function SettleButtons({ id }: { id: string }): ReactNode {
  return SETTLEMENTS.map(({ status, caption, icon }) => (
    <ConfirmButton
      key={status}
      button={{ icon, children: caption }}
      title={caption}
      confirm={`Record as ${status}`}
      note={{ label: 'How do you know?', required: true }}
      run={(message) => post(`/v1${actionLink(id)}/settle`, { status, message })}
    >
      <p className="muted">Look in the other system first. This records what you found and sends nothing.</p>
    </ConfirmButton>
  ))
}

export function ReviewButtons({ id }: { id: string }): ReactNode {
  const path = `/v1${actionLink(id)}/review`
  const fine = useChange(
    () => post(path, { outcome: 'fine' }),
    () => toast('Marked as fine'),
  )
  return (
    <>
      <Failure error={fine.error} />
      <ConfirmButton
        button={{ icon: Flag, children: 'Flag' }}
        title="Flag this call"
        confirm="Flag as an incident"
        danger
        note={{ label: 'What went wrong?', required: true }}
        run={(message) => post(path, { outcome: 'flag', message })}
      />
      <Button icon={Check} disabled={fine.isPending} onClick={(event) => event.detail <= 1 && fine.mutate()}>
        Fine
      </Button>
    </>
  )
}

/** For a call that is in no review queue. */
export function IncidentButton({ id }: { id: string }): ReactNode {
  return (
    <ConfirmButton
      button={{ icon: Flag, children: 'Report an incident', variant: 'quiet' }}
      title="Report an incident"
      confirm="Flag as an incident"
      danger
      note={{ label: 'What went wrong?', required: true }}
      run={async (message) => {
        await post(`/v1${actionLink(id)}/incident`, { message })
        toast('Flagged as an incident')
      }}
    >
      <p className="muted">It goes into the audit log and the monthly review. The call is not undone.</p>
    </ConfirmButton>
  )
}

export function UndoButton({ id, undo }: { id: string; undo: NonNullable<Card['undo']> }): ReactNode {
  const [, navigate] = useLocation()
  return (
    <ConfirmButton
      button={{ icon: Undo2, children: 'Undo' }}
      title="Undo this call"
      confirm="Propose the undo"
      run={async () => navigate(actionLink((await post<ActionView>(`/v1${actionLink(id)}/undo`)).action_id))}
    >
      <strong>
        <Text>{undo.summary}</Text>
      </strong>
      <Arguments value={undo.arguments} />
      <p className="muted">
        This is a new call to <code>{undo.tool}</code>. It goes through the same gate as any other.
      </p>
    </ConfirmButton>
  )
}
