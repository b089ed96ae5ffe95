import type { ChangeEvent, ReactNode } from 'react'
import { revealed } from '../../../src/contract/inbox/reveal.ts'
import { formatJson } from '../lib/json.ts'
import { Text } from '../text/Text.tsx'
import { Field } from '../ui/Field.tsx'
import type { FormField } from './fields.ts'

const LONGEST_LINE = 60

interface Props {
  field: FormField
  value: string
  error: string | undefined
  onChange: (value: string) => void
}

export function ArgumentField({ field, value, error, onChange }: Props): ReactNode {
  const { name, kind, choices, required, description, initial } = field
  const bound = {
    value,
    spellCheck: false,
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>) =>
      onChange(event.target.value),
  }
  return (
    <Field label={<Text>{name || '""'}</Text>} hint={description && <Text>{description}</Text>} error={error}>
      {(control) => {
        if (kind === 'choice') {
          return (
            <select {...control} {...bound}>
              {!required && <option value="">Not set</option>}
              {choices.map((choice) => (
                <option key={formatJson(choice)} value={formatJson(choice)}>
                  {revealed(typeof choice === 'string' ? choice : formatJson(choice))}
                </option>
              ))}
            </select>
          )
        }
        if (kind === 'json') return <textarea {...control} {...bound} className="input mono" />
        if (/[\r\n]/.test(initial) || initial.length > LONGEST_LINE)
          return <textarea {...control} {...bound} />
        return <input {...control} {...bound} autoComplete="off" autoCapitalize="off" />
      }}
    </Field>
  )
}
