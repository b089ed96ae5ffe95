import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { BulkResult, InboxRow } from '../../../src/contract/inbox/list.ts'
import { post } from '../api/client.ts'
import { plural } from '../lib/format.ts'
import { ConfirmButton } from '../ui/Confirm.tsx'
import { toast } from '../ui/Toasts.tsx'

/** The most that one request to the gateway takes. */
export const MOST_SELECTED = 500

export function BulkReject({ rows, onDone }: { rows: readonly InboxRow[]; onDone: () => void }): ReactNode {
  const reject = async (message: string | undefined): Promise<void> => {
    const actions = rows.map(({ action_id, digest }) => ({ action_id, digest }))
    const { rejected, refused } = await post<BulkResult>('/v1/inbox/reject', { actions, message })
    const others = refused[0] ? ` ${refused.length} could not be: ${refused[0].detail}` : ''
    toast(`Rejected ${plural(rejected.length, 'request')}.${others}`)
    onDone()
  }
  return (
    <ConfirmButton
      button={{ icon: X, children: `Reject ${rows.length} selected` }}
      title={`Reject ${plural(rows.length, 'request')}`}
      confirm="Reject them"
      danger
      note={{ label: 'Reason for the agents' }}
      run={reject}
    >
      <p className="muted">Nothing will run. To approve a request, open it: there is no approving in bulk.</p>
    </ConfirmButton>
  )
}
