import { useMutation } from '@tanstack/react-query'
import { Fingerprint } from 'lucide-react'
import type { ReactNode } from 'react'
import { useLocation, useSearchParams } from 'wouter'
import type { SignedIn, SignInMethods } from '../../../src/contract/identity.ts'
import { OIDC_REFUSALS } from '../../../src/contract/oidc-refusals.ts'
import { post, withQuery } from '../api/client.ts'
import { queryClient, useGet } from '../api/queries.ts'
import { useTitle } from '../lib/title.ts'
import { Button } from '../ui/Button.tsx'
import { Callout, Failure } from '../ui/Callout.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { EmailLink } from './EmailLink.tsx'
import { enrolment, signInWithPasskey } from './passkeys.ts'
import './sign-in.css'

function Methods({ next, onPasskey }: { next: string; onPasskey: () => void }): ReactNode {
  return (
    <Loaded query={useGet<SignInMethods>('/v1/sign-in')}>
      {({ origin, passkey, email, oidc }) =>
        origin !== location.origin ? (
          <a className="button primary large" href={origin + next}>
            Continue at {new URL(origin).host}
          </a>
        ) : (
          <>
            {oidc && (
              <a className="button primary large" href={withQuery('/v1/sign-in/oidc', { next })}>
                Continue with {oidc.label}
              </a>
            )}
            {passkey && (
              <Button large variant={oidc ? 'plain' : 'primary'} icon={Fingerprint} onClick={onPasskey}>
                Sign in with a passkey
              </Button>
            )}
            {email && <EmailLink />}
            <p className="muted small">
              No way in yet? Ask an admin for a link from <code className="nowrap">yesonce invite</code>.
            </p>
          </>
        )
      }
    </Loaded>
  )
}

/** Stands in for any page while signed out, so that signing in leads on to that page. */
export function SignInPage({ token }: { token: string }): ReactNode {
  const [path, navigate] = useLocation()
  const [query] = useSearchParams()
  const next = path === '/sign-in' ? '/' : path + location.search
  const refusal = Object.entries(OIDC_REFUSALS).find(([key]) => key === query.get('error'))?.[1]
  const signIn = useMutation({
    mutationFn: () => (token ? post<SignedIn>('/v1/sign-in/link', { token }) : signInWithPasskey()),
    async onSuccess(signedIn) {
      enrolment.set(signedIn.enrolment)
      // Whatever was read before belonged to someone else.
      await queryClient.resetQueries()
      navigate(next, { replace: true })
    },
  })
  useTitle('Sign in')
  return (
    <main className="sign-in">
      <div className="panel stack">
        <img src="/icon.svg" alt="" width={40} height={40} />
        <h1>Welcome to yesonce</h1>
        <p className="muted">
          {token ? 'This link signs you in once, on this device.' : 'Sign in to see what waits for you.'}
        </p>
        {refusal && <Callout tone="bad">{refusal}</Callout>}
        <Failure error={signIn.error} />
        {token ? (
          <Button variant="primary" large disabled={signIn.isPending} onClick={() => signIn.mutate()}>
            Sign in
          </Button>
        ) : (
          <Methods next={next} onPasskey={() => signIn.mutate()} />
        )}
        {token && signIn.isError && <a href="/sign-in">Sign in another way</a>}
      </div>
    </main>
  )
}
