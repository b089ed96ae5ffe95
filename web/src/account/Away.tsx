import type { ReactNode } from 'react'
import type { AwayRequest, Away as AwayView } from '../../../src/contract/notify.ts'
import { request } from '../api/client.ts'
import { useChange, useGet } from '../api/queries.ts'
import { formatList, formatTime } from '../lib/format.ts'
import { Button } from '../ui/Button.tsx'
import { Failure } from '../ui/Callout.tsx'
import { Field } from '../ui/Field.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { Section } from '../ui/Page.tsx'

function read(form: FormData): AwayRequest {
  const until = String(form.get('until'))
  return {
    until: until ? new Date(until).toISOString() : undefined,
    delegate: String(form.get('delegate')) || undefined,
  }
}

export function Away(): ReactNode {
  const change = useChange((away?: AwayRequest) => request(away ? 'PUT' : 'DELETE', '/v1/away', away))
  return (
    <Section
      title="Away"
      description="Nothing is assigned to you while you are away. A delegate gains no rights of yours."
    >
      <Loaded query={useGet<AwayView>('/v1/away')}>
        {({ away, delegates, standing_in_for }) => (
          <div className="panel padded stack">
            {away ? (
              <div className="item">
                <p>
                  You are away{away.until && ` until ${formatTime(away.until)}`}.
                  {away.delegate && ` ${away.delegate} takes your turns.`}
                </p>
                <Button onClick={() => change.mutate(undefined)}>I am back</Button>
              </div>
            ) : (
              <form
                className="filters"
                onSubmit={(event) => {
                  event.preventDefault()
                  change.mutate(read(new FormData(event.currentTarget)))
                }}
              >
                <Field label="Until (optional)">
                  {(control) => <input {...control} name="until" type="datetime-local" />}
                </Field>
                <Field label="Delegate">
                  {(control) => (
                    <select {...control} name="delegate">
                      <option value="">Nobody</option>
                      {delegates.map((name) => (
                        <option key={name}>{name}</option>
                      ))}
                    </select>
                  )}
                </Field>
                <Button type="submit">Mark me away</Button>
              </form>
            )}
            {standing_in_for.length > 0 && (
              <p className="muted">You stand in for {formatList(standing_in_for)}.</p>
            )}
          </div>
        )}
      </Loaded>
      <Failure error={change.error} />
    </Section>
  )
}
