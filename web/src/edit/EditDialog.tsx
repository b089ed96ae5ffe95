import { useQuery } from '@tanstack/react-query'
import { type ReactNode, useMemo, useState } from 'react'
import type { ActionView } from '../../../src/contract/actions.ts'
import type { Card, Preview } from '../../../src/contract/inbox/card.ts'
import { post } from '../api/client.ts'
import { useDecide } from '../card/decide.ts'
import { Flags, useAcknowledgement } from '../card/Flags.tsx'
import { useDebounced } from '../lib/debounce.ts'
import { formatJson } from '../lib/json.ts'
import { actionLink } from '../lib/links.ts'
import { Diff } from '../text/Diff.tsx'
import { Button } from '../ui/Button.tsx'
import { Failure } from '../ui/Callout.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Field } from '../ui/Field.tsx'
import { Segments } from '../ui/Segments.tsx'
import { ArgumentField } from './ArgumentField.tsx'
import { applyDrafts, type Drafts, fieldsOf, readJson } from './fields.ts'
import { Verdict } from './Verdict.tsx'

const MOST_FIELDS = 100

interface Props {
  card: Card
  message: string
  onDecided: (action: ActionView) => void
  onClose: () => void
}

export function EditDialog({ card, message: firstMessage, onDecided, onClose }: Props): ReactNode {
  const { action } = card
  const [base, setBase] = useState(action.arguments)
  const fields = useMemo(() => fieldsOf(card.input_schema, base), [card.input_schema, base])
  const [drafts, setDrafts] = useState<Drafts>(new Map())
  const [json, setJson] = useState(fields.length > MOST_FIELDS ? formatJson(base) : null)
  const [message, setMessage] = useState(firstMessage)
  const reading = json === null ? applyDrafts(base, fields, drafts) : readJson(json)

  const edited = formatJson(reading.arguments)
  const sendable = reading.errors.size === 0 && edited !== formatJson(action.arguments)
  const typing = useDebounced(edited) !== edited
  const check = useQuery({
    queryKey: ['preview', action.digest, edited],
    queryFn: () =>
      post<Preview>(`/v1${actionLink(action.action_id)}/preview`, {
        digest: action.digest,
        arguments: reading.arguments,
      }),
    enabled: sendable && !typing,
    gcTime: 0,
  })
  const preview = sendable ? check.data : undefined
  const acknowledgement = useAcknowledgement(preview?.flags ?? [], edited)
  const decide = useDecide(action, (result) => {
    onClose()
    onDecided(result)
  })

  const switchTo = (mode: 'form' | 'json'): void => {
    if (reading.errors.size > 0) return
    setBase(reading.arguments)
    setDrafts(new Map())
    setJson(mode === 'json' ? edited : null)
  }

  return (
    <Dialog title="Edit the arguments" onClose={onClose}>
      <Segments
        label="Edit as"
        options={{ form: 'Form', json: 'JSON' }}
        value={json === null ? 'form' : 'json'}
        onChange={switchTo}
      />
      {json === null ? (
        fields.map((field) => (
          <ArgumentField
            key={field.name}
            field={field}
            value={drafts.get(field.name) ?? field.initial}
            error={reading.errors.get(field.name)}
            onChange={(value) => setDrafts(new Map(drafts).set(field.name, value))}
          />
        ))
      ) : (
        <Field label="Arguments" error={reading.errors.get('')}>
          {(control) => (
            <textarea
              {...control}
              className="input mono"
              rows={10}
              spellCheck={false}
              value={json}
              onChange={(event) => setJson(event.target.value)}
            />
          )}
        </Field>
      )}
      <Field label="Note for the agent (optional)">
        {(control) => (
          <input {...control} value={message} onChange={(event) => setMessage(event.target.value)} />
        )}
      </Field>
      {sendable && <Diff before={action.arguments} after={reading.arguments} />}
      {preview && <Verdict preview={preview} />}
      {action.requires_passkey && (
        <p className="muted small">
          Saving approves nothing. You can then approve the edited call with your passkey.
        </p>
      )}
      {preview && <Flags flags={preview.flags} acknowledgement={acknowledgement} />}
      <Failure error={decide.error ?? check.error} />
      <div className="dialog-actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          disabled={preview?.problem !== null || acknowledgement.missing > 0 || decide.isPending}
          onClick={() =>
            decide.mutate({
              type: 'edit',
              arguments: reading.arguments,
              message,
              acknowledged: acknowledgement.ids,
            })
          }
        >
          {preview?.open_seats.length || action.requires_passkey ? 'Save edit' : 'Save and approve'}
        </Button>
      </div>
    </Dialog>
  )
}
