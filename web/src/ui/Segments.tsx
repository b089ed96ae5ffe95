import type { ReactNode } from 'react'

interface Props<T extends string> {
  label: string
  /** Each value with its caption. */
  options: Record<T, string>
  value: T
  onChange: (value: T) => void
}

export function Segments<T extends string>({ label, options, value, onChange }: Props<T>): ReactNode {
  return (
    <fieldset className="segments" aria-label={label}>
      {(Object.keys(options) as T[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </fieldset>
  )
}
