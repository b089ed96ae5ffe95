import { Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Passkey, PasskeyList } from '../../../src/contract/identity.ts'
import { request } from '../api/client.ts'
import { useGet } from '../api/queries.ts'
import { useMe } from '../api/session.ts'
import { addPasskey, enrolment } from '../identity/passkeys.ts'
import { useStore } from '../lib/store.ts'
import { Text } from '../text/Text.tsx'
import { Badge } from '../ui/Badge.tsx'
import { ConfirmButton } from '../ui/Confirm.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { Section } from '../ui/Page.tsx'
import { Ago } from '../ui/Time.tsx'

function Item({ passkey }: { passkey: Passkey }): ReactNode {
  const { passkey_id, label, may_approve, created_at, last_used_at } = passkey
  return (
    <li className="item padded">
      <div>
        <strong>
          <Text>{label}</Text>
        </strong>
        <p className="muted small">
          Added <Ago at={created_at} /> · {last_used_at ? 'Used ' : 'Never used'}
          {last_used_at && <Ago at={last_used_at} />}
        </p>
      </div>
      <div className="row">
        <Badge tone={may_approve ? 'good' : 'neutral'}>
          {may_approve ? 'Signs approvals' : 'Sign-in only'}
        </Badge>
        <ConfirmButton
          button={{ children: 'Remove' }}
          title="Remove this passkey"
          confirm="Remove it"
          danger
          run={() => request('DELETE', `/v1/passkeys/${encodeURIComponent(passkey_id)}`)}
        >
          <p className="muted">It will no longer sign you in or sign an approval.</p>
        </ConfirmButton>
      </div>
    </li>
  )
}

export function Passkeys(): ReactNode {
  const { can_sign_approvals } = useMe()
  const invited = useStore(enrolment) !== null
  const vouched = can_sign_approvals && !invited
  const add = (
    <ConfirmButton
      button={{ icon: Plus, children: 'New passkey' }}
      title="New passkey"
      confirm="Continue"
      note={{ label: 'A name for it' }}
      run={(label) => addPasskey(label, vouched)}
    >
      <p className="muted">
        {invited && 'It will sign you in and sign approvals.'}
        {vouched && 'First confirm with a passkey that you have, then make the new one.'}
        {!invited &&
          !vouched &&
          'It will only sign you in. For one that signs approvals, ask an admin for an invitation.'}
      </p>
    </ConfirmButton>
  )
  return (
    <Section
      title="Passkeys"
      description="Sign in, and sign the approvals that need it, with a touch."
      actions={add}
    >
      <Loaded query={useGet<PasskeyList>('/v1/passkeys')}>
        {({ passkeys }) => (
          <ul className="panel divided">
            {passkeys.map((passkey) => (
              <Item key={passkey.passkey_id} passkey={passkey} />
            ))}
            {passkeys.length === 0 && <li className="padded muted">You have none yet.</li>}
          </ul>
        )}
      </Loaded>
    </Section>
  )
}
