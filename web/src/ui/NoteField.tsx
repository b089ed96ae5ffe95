import type { ReactNode } from 'react'
import { Field } from './Field.tsx'

interface Props {
  label: string
  value: string
  onChange: (value: string) => void
}

export function NoteField({ label, value, onChange }: Props): ReactNode {
  return (
    <Field label={label}>
      {(control) => (
        <textarea {...control} rows={2} value={value} onChange={(event) => onChange(event.target.value)} />
      )}
    </Field>
  )
}
