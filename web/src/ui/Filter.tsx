import type { ReactNode } from 'react'
import { revealed } from '../../../src/contract/inbox/reveal.ts'

interface Props {
  /** Singular, such as `tool`. */
  noun: string
  names: readonly string[] | undefined
  value: string
  onChange: (value: string) => void
}

export function Filter({ noun, names = [], value, onChange }: Props): ReactNode {
  return (
    <select
      className="input filter"
      aria-label={`Filter by ${noun}`}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    >
      <option value="">All {noun}s</option>
      {names.map((name) => (
        <option key={name} value={name}>
          {revealed(name)}
        </option>
      ))}
    </select>
  )
}
