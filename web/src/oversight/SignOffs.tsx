import { Signature } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { MonthlyReview } from '../../../src/contract/oversight.ts'
import { post } from '../api/client.ts'
import { useChange } from '../api/queries.ts'
import { useMe } from '../api/session.ts'
import { formatList, formatTime } from '../lib/format.ts'
import { Button } from '../ui/Button.tsx'
import { Failure } from '../ui/Callout.tsx'
import { NoteField } from '../ui/NoteField.tsx'
import { Section } from '../ui/Page.tsx'

export function SignOffs({
  review: { month, digest, owners, sign_offs },
}: {
  review: MonthlyReview
}): ReactNode {
  const { name, roles } = useMe()
  const [message, setMessage] = useState('')
  const sign = useChange(() =>
    post(`/v1/oversight/months/${month}/sign-off`, { digest, message: message || undefined }),
  )
  const hasSigned = sign_offs.some((one) => one.by === name && one.digest === digest)
  const maySign = (roles.includes('admin') || owners.includes(name)) && !hasSigned
  return (
    <Section
      title="Sign-off"
      description={`For admins and owners (${formatList(owners)}). It goes into the audit log.`}
    >
      <div className="panel divided">
        {sign_offs.map((one) => (
          <p key={one.by + one.digest} className="padded">
            <strong>{one.by}</strong> signed off on {formatTime(one.at)}
            {one.digest !== digest && '; the review has changed since'}.
          </p>
        ))}
        {sign_offs.length === 0 && !maySign && <p className="padded muted">Nobody has signed off yet.</p>}
        {maySign && (
          <div className="padded stack">
            <NoteField label="What you decided (optional)" value={message} onChange={setMessage} />
            <Failure error={sign.error} />
            <div className="row">
              <Button
                variant="primary"
                icon={Signature}
                disabled={sign.isPending}
                onClick={() => sign.mutate()}
              >
                Sign off
              </Button>
            </div>
          </div>
        )}
      </div>
    </Section>
  )
}
