import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useChange } from '../api/queries.ts'
import { useMe } from '../api/session.ts'
import { useStore } from '../lib/store.ts'
import { Button } from '../ui/Button.tsx'
import { toast } from '../ui/Toasts.tsx'
import { addPasskey, enrolment } from './passkeys.ts'

/** Shown after an invitation, for as long as it allows a passkey to be added. */
export function PasskeyOffer(): ReactNode {
  const { can_sign_approvals } = useMe()
  const add = useChange(
    () => addPasskey(undefined),
    () => toast('Passkey added'),
  )
  if (!useStore(enrolment) || can_sign_approvals || !window.PublicKeyCredential) return null
  return (
    <div className="banner offer" data-tone={add.error ? 'bad' : 'accent'}>
      <span className="grow" role="status">
        {add.error?.message ?? 'Next time, sign in with a touch.'}
      </span>
      <Button disabled={add.isPending} onClick={() => add.mutate()}>
        Add a passkey
      </Button>
      <Button variant="quiet" icon={X} aria-label="Not now" onClick={() => enrolment.set(null)} />
    </div>
  )
}
