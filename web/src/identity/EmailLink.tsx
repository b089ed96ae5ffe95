import { useMutation } from '@tanstack/react-query'
import { Mail } from 'lucide-react'
import type { ReactNode } from 'react'
import { post } from '../api/client.ts'
import { Button } from '../ui/Button.tsx'
import { Callout, Failure } from '../ui/Callout.tsx'
import { Field } from '../ui/Field.tsx'

export function EmailLink(): ReactNode {
  const send = useMutation({ mutationFn: (email: string) => post('/v1/sign-in/email', { email }) })
  if (send.isSuccess) {
    return (
      <Callout tone="good" role="status">
        If that address belongs to someone here, a sign-in link is on its way.
      </Callout>
    )
  }
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault()
        send.mutate(String(new FormData(event.currentTarget).get('email')))
      }}
    >
      <Field label="Email">
        {(control) => <input {...control} name="email" type="email" autoComplete="email" required />}
      </Field>
      <Button type="submit" large icon={Mail} disabled={send.isPending}>
        Email me a link
      </Button>
      <Failure error={send.error} />
    </form>
  )
}
