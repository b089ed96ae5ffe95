import { useMutation } from '@tanstack/react-query'
import { LogOut } from 'lucide-react'
import type { ReactNode } from 'react'
import { post } from '../api/client.ts'
import { useMe } from '../api/session.ts'
import { Button } from '../ui/Button.tsx'
import { Failure } from '../ui/Callout.tsx'
import { Page } from '../ui/Page.tsx'
import { Away } from './Away.tsx'
import { Passkeys } from './Passkeys.tsx'
import { unsubscribe } from './push.ts'
import { ThisDevice } from './ThisDevice.tsx'

export function AccountPage(): ReactNode {
  const { name, email, roles } = useMe()
  const signOut = useMutation({
    async mutationFn(everywhere: boolean) {
      // The next person at this device must not get these notices, but nothing may stop a sign-out.
      await unsubscribe().catch(() => {})
      await post('/v1/sign-out', { everywhere })
      location.assign('/sign-in')
    },
  })
  return (
    <Page
      title={name}
      description={[email, roles.join(', ')].filter(Boolean).join(' · ')}
      actions={
        <>
          <Button icon={LogOut} onClick={() => signOut.mutate(false)}>
            Sign out
          </Button>
          <Button onClick={() => signOut.mutate(true)}>Sign out everywhere</Button>
        </>
      }
    >
      <Failure error={signOut.error} />
      <Passkeys />
      <Away />
      <ThisDevice />
    </Page>
  )
}
