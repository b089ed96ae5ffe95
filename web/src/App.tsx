import type { ReactNode } from 'react'
import { Redirect, useLocation } from 'wouter'
import { useLocationProperty } from 'wouter/use-browser-location'
import { MeContext, useSession } from './api/session.ts'
import { SignInPage } from './identity/SignInPage.tsx'
import { Shell } from './shell/Shell.tsx'
import { Loaded } from './ui/Loaded.tsx'

export function App(): ReactNode {
  const [path] = useLocation()
  const hash = useLocationProperty(() => location.hash.slice(1))
  const session = useSession()
  // A link works even while someone else is signed in here.
  if (path === '/sign-in' && hash) return <SignInPage key={hash} token={hash} />
  return (
    <Loaded query={session}>
      {(me) => {
        if (!me) return <SignInPage token="" />
        if (path === '/sign-in') return <Redirect to="/" replace />
        return (
          <MeContext value={me}>
            <Shell key={me.name} />
          </MeContext>
        )
      }}
    </Loaded>
  )
}
